// Saving a Kettle or Hop file writes a Samovar file beside it, and leaves the original as it was.
import { basename } from "node:path";
import type { Flow } from "../../../shared/flow.ts";
import type { Logger } from "../../base/logger.ts";
import { flowsBelow } from "../../runtime/planning/flows-below.ts";
import type { Environment, LoadedFlow } from "../../sdk/environment/environment.ts";
import { convertedName } from "../../storage/repositories/called-flow.ts";
import { readStored } from "../../storage/repositories/locate.ts";

/** What to say of a file that is about to be used, if it is an original with such a file beside it. */
export async function unusedEdits(file: string): Promise<string | undefined> {
  const saved = convertedName(file);
  if (saved === file || !(await readStored(saved).catch(() => undefined))) return undefined;
  return `${basename(file)} runs as it is, without the edits that are saved in ${basename(saved)}. To use them, run that file, or open and save the flow that runs ${basename(file)}`;
}

/** The same of all the flows that this one may run. */
export async function unusedEditsBelow(flow: Flow, environment: Environment): Promise<string[]> {
  const notes = await Promise.all((await flowsBelow(flow, environment)).map(({ file }) => unusedEdits(file)));
  return notes.filter((note) => note !== undefined);
}

/** By the top of a run, the files that were looked at and what was said, as a flow may be run for each row. */
const dealtWith = new WeakMap<object, Set<string>>();

/** Tells a run's log. A transformation also speaks for its sub-transformations and templates, which have no runs. */
export async function warnOfUnusedEdits({ flow, file }: LoadedFlow, environment: Environment, log: Logger) {
  const top = environment.commits.root;
  const known = dealtWith.get(top) ?? new Set();
  if (known.has(file)) return;
  dealtWith.set(top, known.add(file));
  const below = flow.kind === "job" ? [] : await unusedEditsBelow(flow, environment);
  for (const note of [await unusedEdits(file), ...below]) {
    if (!note || known.has(note)) continue;
    known.add(note);
    log.warn(note);
  }
}
