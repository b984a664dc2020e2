import type { FlowDocument } from "../../../shared/api/document.ts";
import type { JobStart, ResumePoint } from "../../../shared/job.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { formatTime } from "../../../shared/run-words.ts";
import { host } from "../../host.ts";
import { Button, Dialog, Icon } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import "./resume-prompt.css";

function ResumePrompt({ point, close }: { point: ResumePoint; close(start?: JobStart): void }) {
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
      </div>
    </Dialog>
  );
}

/** How a run is to start. A job that has a checkpoint asks, and Cancel gives nothing. */
export async function chooseStart(
  document: FlowDocument,
  inputs: RunInputs,
  given: JobStart,
): Promise<JobStart | undefined> {
  if (document.flow.kind !== "job" || given.fromStart || given.fromEntry !== undefined) return {};
  const point = await host.resumePoint(document, inputs);
  return point ? showOverlay<JobStart>((close) => <ResumePrompt point={point} close={close} />) : {};
}
