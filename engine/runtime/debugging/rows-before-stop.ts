import type { Batch } from "../../data/batch.ts";
import { hasIndependentRows, isPure } from "../../sdk/plan-traits.ts";
import { rootRow } from "../planning/rejections.ts";
import { collect } from "../steps/copies-in-turn.ts";
import type { Product } from "../steps/step-copy.ts";
import type { StepTask } from "../transformations/step-task.ts";
import type { Place } from "./breakpoints.ts";
import type { DebugControl } from "./debug-control.ts";

/** Does as much of the step's work as has no effect, and counts none of it. */
async function tryOut(batch: Batch, { plan, instances: [{ copy }] }: StepTask): Promise<Product[]> {
  if (!isPure(plan)) return copy.prepare(batch).rejections.map((rejection) => ({ rejection }));
  const counted = { ...copy.counted };
  const products = await collect(copy.answer(batch));
  copy.counted = counted;
  return products;
}

/** How many rows can go through a step before one that fails or meets a breakpoint at `exit`. */
export async function rowsBeforeStop(
  batch: Batch,
  task: StepTask,
  control: DebugControl,
  exit: Place[],
): Promise<number> {
  const { pauseOnFailure, breakpoints } = control;
  const isWatched = exit.some((place) => breakpoints.watches(place));
  if (!pauseOnFailure && !isWatched) return batch.length;
  // A step that remembers rows or asks a server cannot be tried out, so it takes one at a time.
  if (task.plan.kind === "ordered" && (isWatched || !hasIndependentRows(task.plan))) return 1;
  const stops = (await tryOut(batch, task)).flatMap((product) => {
    if ("rejection" in product) return pauseOnFailure ? [rootRow(product.rejection.batch.lineage, 0)] : [];
    if ("marker" in product) return [];
    return product.outputs.flatMap(([, output]) => {
      const hit = breakpoints.firstHit(exit, output);
      return hit ? [rootRow(output.lineage, hit.row)] : [];
    });
  });
  return Math.min(batch.length, ...stops);
}
