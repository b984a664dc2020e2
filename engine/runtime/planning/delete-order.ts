import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { PlannedStep } from "./plan.ts";
import { tablesOf } from "./planned-writes.ts";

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

type Doing = "deletes" | "inserts";

/** The tables that a step deletes from or adds to, by itself or in a sub-transformation. */
function tablesThat(planned: PlannedStep, what: Doing) {
  const { plan } = planned;
  if (plan?.tableRows) return plan.tableRows === what ? [tableOf(planned)!] : [];
  if (!plan || plan.kind === "source" || plan.rows !== "delegates") return [];
  return tablesOf(planned).filter(({ keyed }) => Boolean(keyed?.onlyDeletes) === (what === "deletes"));
}

/** Those of a writer's tables that another step deletes from. */
const sharedTables = (writer: PlannedStep, deleter: PlannedStep) =>
  tablesThat(writer, "inserts").filter((own) =>
    tablesThat(deleter, "deletes").some(
      ({ connection, table }) => connection === own.connection && mayBeSameTable(table, own.table),
    ),
  );

/**
 * Steps that delete from a table and add to it side by side, where no hop or wait puts one after the other. Left to
 * timing, the one would delete some of the rows that the other has just written. `steps` are in the flow's order.
 */
export function deletesFirst(steps: PlannedStep[]): DeleteFirst[] {
  const doing = (what: Doing) => steps.filter((planned) => tablesThat(planned, what).length > 0);
  const links = linksOf(steps);
  const leadsTo = (from: string, to: string) => reachable(links, from, "downstream").has(to);
  const found: DeleteFirst[] = [];
  for (const deleting of doing("deletes")) {
    for (const writing of doing("inserts").filter(
      (each) => each !== deleting && sharedTables(each, deleting).length > 0,
    )) {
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
  function stepsFrom(start: string): PlannedStep[] {
    const later = reachable(links, start, "downstream");
    return steps.filter(({ step: { name } }) => name === start || later.has(name));
  }
  const deleters = stepsFrom(step.name);
  const replaces = ({ output, to }: PlannedStep["outgoing"][number]) =>
    stepsFrom(to)
      .flatMap((writer) => deleters.flatMap((deleter) => sharedTables(writer, deleter)))
      .some(({ how }) => output !== MAIN || how !== "changes");
  const replaced = new Set(
    outgoing.filter((hop) => hop.output !== REJECTED && replaces(hop)).map(({ output }) => output),
  );
  const below = outgoing
    .filter(({ output }) => outputsAbove(output).some((above) => replaced.has(above)))
    .filter(({ to }) => stepsFrom(to).some((writer) => tablesThat(writer, "inserts").length > 0));
  return [...new Set([...replaced, ...below.map(({ output }) => output)])];
}
