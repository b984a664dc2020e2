import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { PlannedStep } from "./plan.ts";

/** A step that must have deleted all its rows before another writes any. */
export interface DeleteFirst {
  deleter: string;
  writer: string;
}

export const tableOf = ({ plan }: PlannedStep) => plan?.writes?.find((write) => write !== "unknown");

export const before = ({ incoming, step }: PlannedStep) => [
  ...incoming.map(({ from }) => from),
  ...(step.waitFor ?? []),
];

/** The hops and waits that put one step after another. */
export const linksOf = (steps: PlannedStep[]) =>
  steps.flatMap((planned) => before(planned).map((from) => ({ from, to: planned.step.name })));

function shareTable(one: PlannedStep, other: PlannedStep): boolean {
  const [first, second] = [tableOf(one)!, tableOf(other)!];
  return first.connection === second.connection && mayBeSameTable(first.table, second.table);
}

/**
 * Steps that delete from a table and add to it side by side, where no hop or wait puts one after the other. Left to
 * timing, the one would delete some of the rows that the other has just written. `steps` are in the flow's order.
 */
export function deletesFirst(steps: PlannedStep[]): DeleteFirst[] {
  const doing = (what: string) => steps.filter(({ plan }) => plan?.tableRows === what);
  const links = linksOf(steps);
  const leadsTo = (from: string, to: string) => reachable(links, from, "downstream").has(to);
  const found: DeleteFirst[] = [];
  for (const deleting of doing("deletes")) {
    for (const writing of doing("inserts").filter((each) => shareTable(each, deleting))) {
      const deleter = deleting.step.name;
      const writer = writing.step.name;
      if (leadsTo(deleter, writer) || leadsTo(writer, deleter)) continue;
      found.push({ deleter, writer });
      // The writer may need all its rows to fit the table to them, which it does before anything is deleted.
      links.push({ from: deleter, to: writer }, ...before(writing).map((from) => ({ from, to: deleter })));
    }
  }
  return found;
}

/**
 * The outputs of a step whose rows are added to a table that its rows also lead to deleting from. Those that add the
 * children of such rows count too, as a foreign key may delete the old ones with their parent.
 */
export function replacingOutputs(
  { step, outgoing }: PlannedStep,
  steps: PlannedStep[],
  outputsAbove: (output: string) => string[] = () => [],
): string[] {
  const links = steps.flatMap((planned) => planned.outgoing);
  function doingFrom(start: string, what: string): PlannedStep[] {
    const later = reachable(links, start, "downstream");
    return steps.filter(({ step: { name }, plan }) => plan?.tableRows === what && (name === start || later.has(name)));
  }
  const deleters = doingFrom(step.name, "deletes");
  const replaces = (writer: PlannedStep) => deleters.some((deleter) => shareTable(writer, deleter));
  const writersAfter = (output: string, to: string) =>
    doingFrom(to, "inserts").filter((writer) => output !== MAIN || tableOf(writer)?.how !== "changes");
  const hops = outgoing.filter(({ output, to }) => output !== REJECTED && writersAfter(output, to).some(replaces));
  const replaced = new Set(hops.map(({ output }) => output));
  const below = outgoing.filter(
    ({ output, to }) =>
      writersAfter(output, to).length > 0 && outputsAbove(output).some((above) => replaced.has(above)),
  );
  return [...new Set([...replaced, ...below.map(({ output }) => output)])];
}
