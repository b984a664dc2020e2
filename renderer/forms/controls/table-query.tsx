import { pick } from "../../controls/commands/picker.tsx";
import { currentDraft } from "../../state/design/draft.ts";
import { askTrust } from "../../state/flows/store.ts";
import { host } from "../../host.ts";
import { Button, toast, toastError } from "../../controls/basics/index.ts";

/** Lets the user choose a table, and gives a query for all its columns. */
export function TableQueryButton({ connection, onQuery }: { connection: string; onQuery(sql: string): void }) {
  async function choose() {
    if (!(await askTrust())) return;
    const draft = currentDraft();
    const items = (await host.listTables(draft, connection)).map(({ reference, view }) => ({
      label: reference,
      hint: view ? "view" : undefined,
      run: async () => onQuery(await host.tableQuery(draft, connection, reference)),
    }));
    if (items.length === 0) toast(`${connection} has no tables yet`);
    else await pick({ label: "Select from a table", items });
  }
  return (
    <Button icon="table-2" disabled={!connection} onClick={() => void choose().catch(toastError)}>
      Choose a table
    </Button>
  );
}
