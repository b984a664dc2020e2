import { useEffect, useState } from "react";
import type { Trial, TrialStep } from "../../../shared/api/changes.ts";
import type { ScanProgress } from "../../../shared/api/profile.ts";
import { counted, formatCount, formatDuration } from "../../../shared/run-words.ts";
import { Button, Dialog, messageOf } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { askTrust } from "../../state/flows/store.ts";
import { Age } from "./kept-marks.tsx";
import { withProgress } from "./kept.ts";

function StepRow({ step, read, written, rejected, firstFailure, stops, notRun, keptAt }: TrialStep) {
  return (
    <tr>
      <th scope="row">{step}</th>
      <td data-number>{read > 0 ? formatCount(read) : ""}</td>
      <td data-number>{formatCount(written)}</td>
      <td data-number data-failed>
        {rejected > 0 ? formatCount(rejected) : ""}
      </td>
      <td>
        {keptAt !== undefined && (
          <>
            Kept <Age since={keptAt} />.{" "}
          </>
        )}
        {notRun && "Not run. "}
        {stops && <b data-failed>A run would stop here. </b>}
        {firstFailure}
      </td>
    </tr>
  );
}

function TrialDialog({ close }: { close(): void }) {
  const [progress, setProgress] = useState<ScanProgress>({ rows: 0 });
  const [{ trial, error }, setOutcome] = useState<{ trial?: Trial; error?: string }>({});
  useEffect(() => {
    const id = crypto.randomUUID();
    let isWanted = true;
    withProgress(id, host.trialRun(id, currentDraft()), setProgress).then(
      (ended) => isWanted && setOutcome(ended ? { trial: ended } : { error: "The trial run was stopped" }),
      (cause) => isWanted && setOutcome({ error: messageOf(cause) }),
    );
    return () => {
      isWanted = false;
      host.stopScan(id).catch(() => {});
    };
  }, []);
  return (
    <Dialog
      title="Trial run"
      width={820}
      onClose={close}
      footer={<Button onClick={close}>{trial || error ? "Close" : "Stop"}</Button>}
    >
      <div className="trial">
        <p aria-live="polite" data-failed={error === undefined ? undefined : true}>
          {error ??
            (trial
              ? `Finished in ${formatDuration(trial.milliseconds)}. Nothing was written.`
              : "All rows are going through the flow. Nothing is written.")}
        </p>
        {!trial && !error && (
          <p className="muted">
            <progress className="thin-progress" aria-label="Trial run" value={progress.fraction} />{" "}
            {counted(progress.rows, "row")}
          </p>
        )}
        {trial && (
          <table>
            <thead>
              <tr>
                <th>Step</th>
                <th data-number>In</th>
                <th data-number>Out</th>
                <th data-number>Failed</th>
                <th>Notes</th>
              </tr>
            </thead>
            <tbody>
              {trial.steps.map((step) => (
                <StepRow key={step.step} {...step} />
              ))}
            </tbody>
          </table>
        )}
        {trial?.failedEarlier.map(({ step, rows }) => (
          <p key={step} data-failed>
            {counted(rows, "row")} failed at {step}, on the way to the kept rows.
          </p>
        ))}
      </div>
    </Dialog>
  );
}

export async function showTrial(): Promise<void> {
  if (await askTrust()) void showOverlay((close) => <TrialDialog close={() => close()} />);
}
