import type { JobStart, ResumePoint } from "../../../shared/job.ts";
import { counted, formatTime } from "../../../shared/run-words.ts";
import { Button, Dialog, Icon } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import "./resume-prompt.css";

function ResumePrompt({ point, others, close }: { point: ResumePoint; others: number; close(start?: JobStart): void }) {
  const { after, savedAt, attempts, skipped, objections } = point;
  const isSound = objections.length === 0;
  const button = (label: string, start: JobStart, main: boolean) => (
    <Button key={label} variant={main ? "primary" : "plain"} autoFocus={main} onClick={() => close(start)}>
      {label}
    </Button>
  );
  const afresh = button("Start afresh", { fromStart: true }, !isSound);
  const footer = [
    <Button key="Cancel" onClick={() => close()}>
      Cancel
    </Button>,
    ...(isSound ? [afresh, button("Resume", {}, true)] : [button("Resume anyway", { resume: true }, false), afresh]),
  ];
  return (
    <Dialog title="Resume from the checkpoint?" onClose={() => close()} footer={footer}>
      <div className="resume-prompt">
        <p>
          {attempts === 1 ? "The last run" : `The last ${attempts} runs`} of this job did not finish. Its last
          checkpoint is <b>{after.join(" › ")}</b>, saved on {formatTime(savedAt).slice(0, 16)}.
        </p>
        {!isSound && (
          <ul className="objections" role="alert">
            {objections.map((objection) => (
              <li key={objection}>
                <Icon name="triangle-alert" size={14} />
                <span>{objection.replace(/^the /, "The ")}</span>
              </li>
            ))}
          </ul>
        )}
        <h3 className="section-title">Resuming skips</h3>
        <ul className="skipped" aria-label="Entries that will be skipped">
          {skipped.map((entry) => (
            <li key={entry}>
              <Icon name="skip-forward" size={14} />
              <span>{entry}</span>
            </li>
          ))}
        </ul>
        {others > 0 && <p className="muted">The job also has {counted(others, "unfinished run")} with other values.</p>}
      </div>
    </Dialog>
  );
}

/** Gives nothing for Cancel. `others` is the number of the job's unfinished runs that had other values. */
export const askToResume = (point: ResumePoint, others: number) =>
  showOverlay<JobStart>((close) => <ResumePrompt point={point} others={others} close={close} />);
