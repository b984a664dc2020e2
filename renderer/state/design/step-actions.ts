import type { SqlStatement } from "../../../shared/api/design.ts";
import type { Settings } from "../../../shared/flow.ts";
import { pendingEdits } from "../../controls/commands/pending-edits.ts";
import { newFlow, tabOfFile } from "../flows/opening.ts";
import { stepType } from "../flows/step-types.ts";
import { mergeDetected } from "./detected-fields.ts";
import { currentDraft } from "./draft.ts";
import { askTrust, editFlow } from "../flows/store.ts";
import { host } from "../../host.ts";
import { ask, toast, toastError } from "../../controls/basics/index.ts";
import { openDialog } from "../window/open-dialog.ts";

/** Shows SQL, which runs only if the user says so. */
export const showSql = (statement: SqlStatement, message?: string) => openDialog({ kind: "sql", statement, message });

const MOST_NAMED = 8;

const listOf = (names: string[]) => names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ", …" : "");

/** What Detect found, with what the user has made of the fields. Nothing if the user cancels. */
async function withListedFields(file: string, name: string, found: Settings = {}): Promise<Settings | undefined> {
  const step = tabOfFile(file)?.document?.flow.steps.find((each) => each.name === name);
  const row = step && stepType(step.type, "transformation")?.schema.properties?.fields?.items;
  if (!row || !Array.isArray(step.settings.fields) || !Array.isArray(found.fields)) return found;
  const { keepingListed, asDetected, differing, missing } = mergeDetected(step.settings.fields, found.fields, row);
  const sentences = [
    differing.length > 0 && `Another type or format was detected for: ${listOf(differing)}.`,
    missing.length > 0 && `Not found: ${listOf(missing)}.`,
  ].filter(Boolean);
  if (sentences.length === 0) return { ...found, fields: keepingListed };
  const text = [...sentences, "Either way, fields keep their names and new ones are added."].join(" ");
  const answer = await ask("Keep the fields as they are listed?", text, ["Use what was detected", "Keep mine"]);
  return answer && { ...found, fields: answer === "Keep mine" ? keepingListed : asDetected };
}

/** Runs one of a step's buttons, such as Detect. A failure is shown to the user. */
export async function runStepAction(name: string, action: string, merge?: string): Promise<void> {
  try {
    if (!(await askTrust())) return;
    await pendingEdits();
    const draft = currentDraft();
    const { sql, message, ...outcome } = await host.runStepAction(draft, name, action);
    if (outcome.flow) return await newFlow(outcome.flow.kind, outcome.flow);
    const settings =
      action === "detect" ? await withListedFields(draft.file, name, outcome.settings) : outcome.settings;
    if (outcome.settings && !settings) return;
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
