import type { SqlStatement } from "../../../shared/api/design.ts";
import { currentDraft } from "./draft.ts";
import { askTrust, editFlow } from "../flows/store.ts";
import { host } from "../../host.ts";
import { toast, toastError } from "../../controls/basics/index.ts";
import { openDialog } from "../window/open-dialog.ts";

/** Shows SQL, which runs only if the user says so. */
export const showSql = (statement: SqlStatement, message?: string) => openDialog({ kind: "sql", statement, message });

/** Runs one of a step's buttons, such as Detect. A failure is shown to the user. */
export async function runStepAction(name: string, action: string, merge?: string): Promise<void> {
  try {
    if (!(await askTrust())) return;
    const draft = currentDraft();
    const { settings, sql, message } = await host.runStepAction(draft, name, action);
    editFlow(
      ({ steps }) => {
        const step = steps.find((each) => each.name === name);
        if (step && settings) Object.assign(step.settings, settings);
      },
      { file: draft.file, merge },
    );
    if (sql?.text) showSql(sql, message);
    else if (message) toast(message);
  } catch (error) {
    toastError(error);
  }
}
