import { host } from "../../host.ts";
import { Button, Dialog, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { historyChanged } from "../../state/runs/store.ts";

const askRetention = () => host.retention();

/** A box of the type `number` would drop a comma as it is typed, and take `1.000` for 1. */
const wholeNumber = { inputMode: "numeric", pattern: "[1-9][0-9]*", title: "Digits only", required: true } as const;

export function RetentionDialog({ onClose }: { onClose(): void }) {
  const { answer, error } = useAnswer(askRetention);
  const save = (form: FormData) =>
    host.setRetention({ days: Number(form.get("days")), runs: Number(form.get("runs")) }).then(() => {
      historyChanged();
      onClose();
    }, toastError);
  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" type="submit" form="retention">
        Save
      </Button>
    </>
  );
  return (
    <Dialog title="Run history" onClose={onClose} footer={footer}>
      {error}
      {answer && (
        <form id="retention" className="question" action={save}>
          <label>
            Runs to keep of each flow
            <input className="input" name="runs" {...wholeNumber} defaultValue={answer.runs} />
          </label>
          <label>
            Days to keep them
            <input className="input" name="days" {...wholeNumber} defaultValue={answer.days} />
          </label>
          <p className="muted">A run whose set-aside rows still wait for a retry is kept until you delete it.</p>
        </form>
      )}
    </Dialog>
  );
}
