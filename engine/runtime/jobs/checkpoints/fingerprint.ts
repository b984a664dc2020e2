import { createHash } from "node:crypto";
import { basename } from "node:path";
import type { Flow } from "../../../../shared/flow.ts";
import { variablesIn } from "../../../../shared/variables.ts";
import { passwordVariables } from "../../../sdk/environment/password-places.ts";
import { tidyFlow } from "../../../sdk/catalog.ts";
import type { Fingerprint } from "../branch.ts";
import { flowSource } from "../../planning/flow-source.ts";

export const hashOf = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** A hash of what an entry or a whole flow does. Positions, notes, descriptions and checkpoint marks are no part of it. */
export async function fingerprint(flow: Flow, file: string, entry?: string): Promise<Fingerprint> {
  const concerns = (name: string) => entry === undefined || name === entry;
  const { steps } = await tidyFlow({ ...flow, steps: flow.steps.filter(({ name }) => concerns(name)) });
  const essence = [
    steps.map(({ name, type, settings, disabled, onError }) => [
      name,
      type,
      settings,
      Boolean(disabled),
      onError ?? "stop",
    ]),
    flow.hops
      .filter((hop) => !hop.disabled && concerns(hop.to))
      .map(({ from, output, to, input }) => [from, output, to, input]),
    entry === undefined && flow.conventions,
  ];
  const written = JSON.stringify(essence);
  const variables = [...new Set(variablesIn(written))];
  // The default of a password is neither stored nor a reason to start afresh.
  const passwords = passwordVariables({ flow, file });
  const defaults = variables.flatMap((name) => (passwords.has(name) ? [] : (flow.parameters[name]?.default ?? [])));
  const all = [written, ...(entry === undefined ? defaults : [])].join("\n");
  return { file, entry, hash: hashOf(all), variables: [...new Set(variablesIn(all))] };
}

/** Undefined if it does not open. */
export async function storedFlow(file: string): Promise<Flow | undefined> {
  const source = flowSource.get();
  return (await source.load(file).catch(() => undefined))?.flow;
}

/**
 * In words, what is no longer as it was. `job` is the job that is about to run, which may differ from its file.
 * `differing` are the variables that it has other values for.
 */
export async function changesSince(
  fingerprints: Fingerprint[],
  job: { flow: Flow; file: string },
  differing: string[],
): Promise<string[]> {
  const flows = new Map<string, Flow | undefined>([[job.file, job.flow]]);
  const changes = new Set<string>();
  for (const { file, entry, hash, variables } of fingerprints) {
    if (!flows.has(file)) flows.set(file, await storedFlow(file));
    const flow = flows.get(file);
    const subject =
      entry === undefined ? basename(file) : `"${entry}"${file === job.file ? "" : ` in ${basename(file)}`}`;
    if (!flow || (await fingerprint(flow, file, entry)).hash !== hash)
      changes.add(`${subject} has changed since it ran`);
    for (const name of differing)
      if (variables.includes(name)) changes.add(`${subject} ran with another value of \${${name}}`);
  }
  return [...changes];
}
