// A password can get into a file in two edits: a harmless value in one place, and its use as a password in another.
import { basename, dirname } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import { flowsBelow } from "../../runtime/planning/flows-below.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { passwordUses, textsOfFlow, textsOfProject } from "../../sdk/environment/password-places.ts";
import { plainPasswords, refuseNewPasswords } from "../../sdk/environment/plain-passwords.ts";
import { locate } from "../../storage/repositories/locate.ts";
import { openRepository } from "../../storage/repositories/open-repository.ts";
import { findProject } from "../../storage/repositories/project-file.ts";
import type { Repository } from "../../storage/repositories/repository.ts";
import { readAll } from "../flows/read-all.ts";

async function flowsIn(repository: Repository): Promise<LoadedFlow[]> {
  const flows: LoadedFlow[] = [];
  for await (const { loaded } of readAll(repository)) if (loaded) flows.push(loaded);
  return flows;
}

/** A project whose settings are at fault has no flows below: that is told elsewhere. */
async function below(loaded: LoadedFlow): Promise<LoadedFlow[]> {
  try {
    return await flowsBelow(loaded.flow, createEnvironment(loaded));
  } catch {
    return [];
  }
}

const passwordNames = (flow: Flow) =>
  [...passwordUses(textsOfFlow(flow))].flatMap(([name, isSure]) => (isSure ? name : []));

/** Throws if saving a flow would leave a password written out in it, in its project or in a flow that runs it. */
export async function refuseInFlow(file: string, flow: Flow, stored: Flow | undefined): Promise<void> {
  const project = await findProject(dirname(file)).catch(() => undefined);
  const related = new Map((await below({ file, flow, project })).map((each) => [each.file, each.flow]));
  const known = stored ? passwordNames(stored) : [];
  const added = passwordNames(flow).filter((name) => !known.includes(name));
  for (const other of added.length > 0 && project ? await flowsIn(locate(file).repository) : []) {
    const texts = textsOfFlow(other.flow);
    if (!texts.some(({ assigns, name }) => assigns && added.includes(name))) continue;
    // A flow that is saved for the first time is not yet found below another.
    const isNamed = texts.some(({ text }) => basename(text) === basename(file));
    if (isNamed || (await below(other)).some((each) => each.file === file)) related.set(other.file, other.flow);
  }
  related.delete(file);
  refuseNewPasswords(
    plainPasswords([flow, ...related.values()], project?.settings),
    plainPasswords([...(stored ? [stored] : []), ...related.values()], project?.settings),
  );
}

/** Throws if saving a project's settings would leave a password written out in them, or in one of its flows. */
export async function refuseInProject(root: string, settings: ProjectSettings, stored: ProjectSettings): Promise<void> {
  const [texts, storedTexts] = [settings, stored].map((each) => JSON.stringify(textsOfProject(each)));
  if (texts === storedTexts) return;
  const groups = [[], ...(await flowsIn(openRepository(root))).map(({ flow }) => [flow])];
  for (const flows of groups) refuseNewPasswords(plainPasswords(flows, settings), plainPasswords(flows, stored));
}
