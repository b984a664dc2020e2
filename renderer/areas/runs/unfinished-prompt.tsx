import { useState } from "react";
import type { UnfinishedRun } from "../../../shared/job.ts";
import type { RunInputs } from "../../../shared/run.ts";
import { asInEarlierRun } from "../../../shared/run.ts";
import { describeWithEnvironment, formatTime } from "../../../shared/run-words.ts";
import { ask, Button, Dialog, toastError } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import "./resume-prompt.css";

/** With no `takeOver`, the job starts afresh. */
interface Choice {
  inputs: RunInputs;
  takeOver?: string;
}

interface Props {
  runs: UnfinishedRun[];
  inputs: RunInputs;
  close(choice?: Choice): void;
}

function UnfinishedPrompt({ runs, inputs, close }: Props) {
  const [left, setLeft] = useState(runs);
  async function discard(checkpoint: string): Promise<void> {
    if (!(await ask("Discard the checkpoint?", "That run can then not be resumed.", ["Discard"]))) return;
    await host.discardCheckpoint(checkpoint);
    setLeft((earlier) => earlier.filter((run) => run.checkpoint !== checkpoint));
  }
  const footer = (
    <>
      <Button autoFocus onClick={() => close()}>
        Cancel
      </Button>
      <Button variant="primary" onClick={() => close({ inputs })}>
        Start afresh
      </Button>
    </>
  );
  return (
    <Dialog title="An earlier run did not finish" width={560} onClose={() => close()} footer={footer}>
      <div className="resume-prompt">
        <p>
          {left.length > 0
            ? "It had other values than this run. Starting afresh repeats what it has done, and keeps its checkpoint."
            : "No unfinished run is left."}
        </p>
        {left.map(({ checkpoint: takeOver, after, savedAt, values }) => (
          <section key={takeOver} className="unfinished-run">
            <b>{values ? describeWithEnvironment(values) || "No parameters" : "Its values are not known"}</b>
            <p className="muted">
              Last checkpoint: {after.join(" › ")}, saved on {formatTime(savedAt).slice(0, 16)}
            </p>
            <div>
              {values && (
                <Button onClick={() => close({ takeOver, inputs: asInEarlierRun(values, inputs) })}>
                  Resume with its values…
                </Button>
              )}
              <Button onClick={() => close({ takeOver, inputs })}>Resume with the new values…</Button>
              <Button variant="quiet" onClick={() => discard(takeOver).catch(toastError)}>
                Discard…
              </Button>
            </div>
          </section>
        ))}
      </div>
    </Dialog>
  );
}

/** Gives nothing for Cancel. */
export const askAboutUnfinished = (runs: UnfinishedRun[], inputs: RunInputs) =>
  showOverlay<Choice>((close) => <UnfinishedPrompt runs={runs} inputs={inputs} close={close} />);
