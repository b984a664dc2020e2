import { activeDocument, askTrust } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { runInputsOf } from "../../state/project/run-inputs.ts";
import { showSql } from "../../state/design/step-actions.ts";
import { Button, toast, toastError } from "../../controls/basics/index.ts";

async function generate(): Promise<void> {
  if (!(await askTrust())) return;
  const document = activeDocument()!;
  const [first, next] = await host.logTableSql(document, runInputsOf(document.file));
  if (first) showSql(first, next && `Once this has run, ask again for the SQL for "${next.connection}".`);
  else toast("The log tables exist and have all their columns");
}

export function LogTableSqlButton() {
  return (
    <Button icon="code" onClick={() => generate().catch(toastError)}>
      SQL for the log tables
    </Button>
  );
}
