import type { Flow } from "../../../shared/flow.ts";
import type { Rename } from "../../../shared/renames.ts";

/** The renames that each version of a flow has been through since it was opened. Undo therefore takes them back too. */
const logs = new WeakMap<Flow, Rename[]>();

export const renamesOf = (flow: Flow | undefined) => (flow && logs.get(flow)) ?? [];

/** Does nothing for a version that is known already. */
export function logRenames(flow: Flow, renames: Rename[]): void {
  if (!logs.has(flow)) logs.set(flow, renames);
}
