import { dirname } from "node:path";
import type { Draft } from "../../../shared/api/workspace.ts";
import type { Flow } from "../../../shared/flow.ts";
import { plainPasswords } from "../../sdk/environment/plain-passwords.ts";
import { withoutPasswords } from "../../sdk/environment/stored-inputs.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import { readDraft, removeDraft, storeDraft } from "../../storage/user/user-state.ts";
import { readFlow } from "./stored-flows.ts";

async function passwordsIn(file: string, flow: Flow) {
  const project = await findProject(dirname(file)).catch(() => undefined);
  return plainPasswords([flow], project?.settings).filter((found) => found.flow);
}

/** Keeps unsaved edits without the passwords that they add. One that the file has stays, so that recovery cannot lose it. */
export async function keepDraft(draft: Draft): Promise<void> {
  const { file, flow } = draft;
  const found = await passwordsIn(file, flow);
  const stored = found.length > 0 && (await readFlow(file));
  const known = stored && "flow" in stored ? await passwordsIn(file, stored.flow) : [];
  const added = found.filter(({ password }) => !known.some((each) => each.password === password));
  await storeDraft({ ...draft, flow: withoutPasswords(flow, added) });
}

/** Removes a file's draft if it is of this flow, and not another window's. */
export async function dropDraft(file: string, flow: Flow): Promise<void> {
  const textOf = async (each: Flow) => JSON.stringify(withoutPasswords(each, await passwordsIn(file, each)));
  const kept = readDraft(file);
  if (kept && (await textOf(kept.flow)) === (await textOf(flow))) removeDraft(file);
}
