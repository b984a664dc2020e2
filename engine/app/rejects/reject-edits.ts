import { typedJson } from "../../runtime/debugging/edit-row.ts";
import { runStore } from "../../storage/history/store.ts";
import { hasFinished, rerunOf } from "./reruns.ts";

/** Changes a value of a set-aside row for its retry. Text that does not fit the field's type is refused. */
export async function editRejectedRow(run: string, row: number, field: number, text: string | null): Promise<void> {
  const stored = await runStore.rejectedRows(run);
  const { fields, cause } = stored.row(row);
  if (cause.fate !== "set-aside") throw new Error("Only rows that were set aside can be edited");
  if (stored.stateOf(row) === "failed-again")
    throw new Error("This row failed again. Edit it in the run that retried it");
  if (stored.stateOf(row) !== "waiting") throw new Error("This row has been retried already");
  const record = await runStore.read(run);
  if (!(await hasFinished(record))) throw new Error("Only the rows of a run that finished can be edited and retried");
  if ((await rerunOf(record, cause.step))?.certain)
    throw new Error("A later run read the same files, so this row cannot be retried");
  stored.edit(row, field, typedJson(text, fields[field]));
}
