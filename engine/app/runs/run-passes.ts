import type { Outcome } from "../../runtime/transformations/transformation.ts";
import type { FailedParents } from "../../runtime/transformations/whole-parents.ts";

const MOST_TRIES = 5;

type TryPass = (failedParents?: FailedParents) => Promise<Outcome>;

/** A pass that has been undone is made again. The last try stops at a row that would have it undone. */
async function pass(tryPass: TryPass): Promise<Outcome> {
  const failedParents: FailedParents = new Map();
  for (let tries = 1; ; tries++) {
    const outcome = await tryPass(tries < MOST_TRIES ? failedParents : undefined);
    if (!outcome.isUndone) return outcome;
  }
}

/** Passes through a flow for as long as it has more to do, and gives one outcome for all the passes. */
export async function runPasses(tryPass: TryPass): Promise<Outcome> {
  let outcome = await pass(tryPass);
  while (outcome.hasMore) {
    const next = await pass(tryPass);
    const resultFiles = [...new Set([...outcome.resultFiles, ...next.resultFiles])];
    outcome = { ...next, resultFiles, started: true, committed: true };
  }
  return outcome;
}
