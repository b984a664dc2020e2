import { reachable } from "../../../shared/graph.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import { before, deletesFirst, linksOf, tableOf } from "./delete-order.ts";
import type { PlannedStep } from "./plan.ts";

/** A step that has all its rows written before another writes any, because of a foreign key between their tables. */
export interface ParentFirst {
  from: string;
  to: string;
}

/** The steps that do to other tables on a writer's connection what it does to its own. */
function writersBeside(writer: PlannedStep, steps: PlannedStep[]): PlannedStep[] {
  const own = tableOf(writer)!;
  return steps.filter((step) => {
    const other = step.plan?.tableRows === writer.plan!.tableRows && tableOf(step);
    return other && other.connection === own.connection && !mayBeSameTable(other.table, own.table);
  });
}

/** The steps that add the parents of a writer's rows, or that delete the children of those that it deletes. */
export async function neededBefore(
  writer: PlannedStep,
  steps: PlannedStep[],
  findParents: (table: string) => Promise<string[]>,
): Promise<PlannedStep[]> {
  const needed: PlannedStep[] = [];
  for (const other of writersBeside(writer, steps)) {
    const [child, parent] = writer.plan!.tableRows === "deletes" ? [other, writer] : [writer, other];
    const parents = await findParents(tableOf(child)!.table);
    if (parents.some((table) => mayBeSameTable(table, tableOf(parent)!.table))) needed.push(other);
  }
  return needed;
}

/** Puts the `needed` steps before a writer, apart from those that would in turn wait for it. `settled` are the run's orders so far. */
export function parentsFirst(
  writer: PlannedStep,
  needed: PlannedStep[],
  steps: PlannedStep[],
  settled: ParentFirst[],
): ParentFirst[] {
  const deletes = deletesFirst(steps).flatMap((pair) => [
    { from: pair.deleter, to: pair.writer },
    // The deleter waits until its table is fitted, which may take all of the writer's rows.
    ...before(steps.find(({ step }) => step.name === pair.writer)!).map((from) => ({ from, to: pair.deleter })),
  ]);
  const to = writer.step.name;
  const later = reachable([...linksOf(steps), ...deletes, ...settled], to, "downstream");
  return needed.filter(({ step }) => !later.has(step.name)).map(({ step }) => ({ from: step.name, to }));
}
