import { reachable } from "../../../shared/graph.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import { deletesFirst, linksOf, tableOf } from "./delete-order.ts";
import type { PlannedStep } from "./plan.ts";

/** A step that has all its rows written before another, whose table refers to its own, writes any. */
export interface ParentFirst {
  from: string;
  to: string;
}

/** The steps that add rows to other tables on a writer's connection. */
export function writersBeside(writer: PlannedStep, steps: PlannedStep[]): PlannedStep[] {
  const own = tableOf(writer)!;
  return steps.filter((step) => {
    const other = step.plan?.tableRows === "inserts" && tableOf(step);
    return other && other.connection === own.connection && !mayBeSameTable(other.table, own.table);
  });
}

/**
 * The writers of the `parents` of a writer's table, apart from those that would in turn wait for it. `settled` are the
 * orders that the run has so far.
 */
export function parentsFirst(
  writer: PlannedStep,
  parents: string[],
  steps: PlannedStep[],
  settled: ParentFirst[],
): ParentFirst[] {
  const deletes = deletesFirst(steps).flatMap((pair) => [
    { from: pair.deleter, to: pair.writer },
    { from: pair.writer, to: pair.deleter },
  ]);
  const to = writer.step.name;
  const later = reachable([...linksOf(steps), ...deletes, ...settled], to, "downstream");
  return writersBeside(writer, steps)
    .filter((other) => !later.has(other.step.name))
    .filter((other) => parents.some((parent) => mayBeSameTable(parent, tableOf(other)!.table)))
    .map(({ step }) => ({ from: step.name, to }));
}
