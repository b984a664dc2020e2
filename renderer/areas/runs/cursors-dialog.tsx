import { useState } from "react";
import type { SourceState, StateChange } from "../../../shared/state.ts";
import { ask, Button, Dialog, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";
import { host } from "../../host.ts";
import { currentDraft } from "../../state/design/draft.ts";
import { askTrust } from "../../state/flows/store.ts";
import { startRun } from "./start.ts";

interface SourceProps {
  /** Those of one step. */
  states: SourceState[];
  onChanged(): void;
  onClose(): void;
}

const textOf = (form: FormData, name: string) => form.get(name) as string;

function Source({ states, onChanged, onClose }: SourceProps) {
  const [{ step, value, canSet }] = states;
  const adding = states.filter(({ addsRows }) => addsRows).map(({ target }) => target);
  const repeats = adding.length > 0 ? ` Rows that are read again are added to ${adding.join(" and ")} again.` : "";
  async function changeIfAsShown(to: StateChange["to"]) {
    const stored = (await host.listState(currentDraft())).filter((state) => state.step === step);
    if (JSON.stringify(stored) !== JSON.stringify(states))
      throw new Error(
        `The cursor of ${step} has changed since it was shown, so nothing was done. Look at it, and try again`,
      );
    // The question before a reset or a new value has named the targets that would get rows again.
    await host.changeState(currentDraft(), { step, to, removed: true });
  }
  const change = (to: StateChange["to"]) => changeIfAsShown(to).catch(toastError).then(onChanged);
  async function confirm(title: string, text: string, button: string, to: StateChange["to"]) {
    if (await ask(title, text + repeats, [button])) await change(to);
  }
  const reset = () => confirm(`Reset the cursor of ${step}?`, "The next run reads all rows.", "Reset", "start");
  const set = (form: FormData) => {
    const given = textOf(form, "value");
    return confirm(`Set the cursor of ${step}?`, `The next run reads the rows after ${given}.`, "Set", {
      value: given,
    });
  };
  function backfill(form: FormData) {
    onClose();
    void startRun({
      backfill: { step, from: textOf(form, "from"), to: textOf(form, "to"), removed: form.has("removed") },
    });
  }
  return (
    <section className="cursor" aria-label={step}>
      <header>
        <h3>{step}</h3>
        {states.some(({ canAdopt }) => canAdopt) && (
          <Button onClick={() => void change("adopt")}>Adopt the earlier cursor</Button>
        )}
        <Button onClick={() => void reset()}>Reset</Button>
      </header>
      {states.map(({ target, summary, savedAt, problem }) => (
        <div key={target}>
          Loaded into {target}: <b>{summary}</b>
          {savedAt && <span className="muted"> (stored {new Date(savedAt).toLocaleString()})</span>}
          {problem && (
            <p className="form-problem" data-severity="error">
              {problem}
            </p>
          )}
        </div>
      ))}
      {canSet && (
        <form key={value} action={set}>
          <label>
            Count as loaded up to
            <input className="input" name="value" required defaultValue={value} />
          </label>
          <Button type="submit">Set</Button>
        </form>
      )}
      {canSet && value !== undefined && (
        <form action={backfill}>
          <label>
            Read again from
            <input className="input" name="from" required />
          </label>
          <label>
            To just before
            <input className="input" name="to" required />
          </label>
          <Button type="submit">Backfill</Button>
          {adding.length > 0 && (
            <label className="cursor-removed">
              <input type="checkbox" name="removed" />
              The range's rows are deleted from the target
            </label>
          )}
        </form>
      )}
    </section>
  );
}

const newQuestion = () => () => host.listState(currentDraft());

/** How far the open flow's sources have been loaded. */
function CursorsDialog({ onClose }: { onClose(): void }) {
  const [question, setQuestion] = useState(newQuestion);
  const { answer, error } = useAnswer(question);
  const steps = [...new Set(answer?.map(({ step }) => step))];
  return (
    <Dialog title="Cursors" onClose={onClose} footer={<Button onClick={onClose}>Close</Button>}>
      {error}
      {!answer && !error && <p className="muted">Asking the targets…</p>}
      {answer?.length === 0 && (
        <p className="muted">
          No step has a cursor. Choose a cursor column in a Table input, and each run reads only what is new.
        </p>
      )}
      {steps.map((step) => (
        <Source
          key={step}
          states={answer!.filter((state) => state.step === step)}
          onChanged={() => setQuestion(newQuestion)}
          onClose={onClose}
        />
      ))}
    </Dialog>
  );
}

export async function showCursors(): Promise<void> {
  if (await askTrust()) await showOverlay((close) => <CursorsDialog onClose={() => close()} />);
}
