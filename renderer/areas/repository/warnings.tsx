import "./repository.css";
import { Button, Dialog, toast } from "../../controls/basics/index.ts";
import { showOverlay } from "../../controls/basics/overlays.tsx";

/** Says what was done: in passing, or in a dialog if something is left to check. */
export async function report(done: string, warnings: string[]): Promise<void> {
  if (warnings.length === 0) return toast(done);
  await showOverlay((close) => (
    <Dialog
      title={done}
      width={560}
      onClose={() => close()}
      footer={
        <Button variant="primary" onClick={() => close()}>
          OK
        </Button>
      }
    >
      <ul className="left-to-check">
        {warnings.map((warning) => (
          <li key={warning}>{warning}</li>
        ))}
      </ul>
    </Dialog>
  ));
}
