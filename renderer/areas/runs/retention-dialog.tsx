import { host } from "../../host.ts";
import { Button, Dialog, toastError } from "../../controls/basics/index.ts";
import { useAnswer } from "../../controls/basics/use-answer.ts";
import { historyChanged } from "../../state/runs/store.ts";

const askRetention = () => host.retention();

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
            <input className="input" name="runs" type="number" min={1} required defaultValue={answer.runs} />
          </label>
          <label>
            Days to keep them
            <input className="input" name="days" type="number" min={1} required defaultValue={answer.days} />
          </label>
          <p className="muted">A run whose set-aside rows still wait for a retry is kept until you delete it.</p>
        </form>
      )}
    </Dialog>
  );
}
