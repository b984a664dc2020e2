import { toJson } from "../../data/json.ts";
import { typedValue } from "../../runtime/debugging/edit-row.ts";
import { runStore } from "../../storage/history/store.ts";

/** Changes a value of a set-aside row for its retry. Text that does not fit the field's type is refused. */
export async function editRejectedRow(run: string, row: number, field: number, text: string | null): Promise<void> {
  const stored = await runStore.rejectedRows(run);
  const { fields, cause } = stored.row(row);
  if (cause.fate !== "set-aside") throw new Error("Only rows that were set aside can be edited");
  if (stored.stateOf(row) === "retried") throw new Error("This row has been retried already");
  stored.edit(row, field, toJson(typedValue(text, fields[field]), fields[field]));
}
