import type { RejectAdvice } from "../../../shared/rejects.ts";
import type { Failure, RunInputs } from "../../../shared/run.ts";
import { findRemedies } from "../../runtime/debugging/remedies.ts";
import { whyNoRetry } from "../../runtime/debugging/retry.ts";
import type { LoadedFlow } from "../../sdk/environment/environment.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { planFlow } from "../../runtime/planning/plan.ts";
import { alwaysLook } from "../../runtime/planning/plan-step.ts";
import { inputsForRetry } from "./retry.ts";
import { runStore } from "../../storage/history/store.ts";

/** What can be done about one cause's waiting rows, given the flow as it is now. */
export async function adviseOnRejects(
  run: string,
  cause: number,
  loaded: LoadedFlow,
  inputs: RunInputs,
): Promise<RejectAdvice> {
  const stored = await runStore.rejectedRows(run);
  const { step, fields, waiting } = stored.causes().find(({ id }) => id === cause)!;
  function* failures(): Generator<Failure> {
    for (const part of stored.batches({ cause, state: "waiting" }))
      for (let row = 0; row < part.batch.length; row++) yield part.failures(row)[0];
  }
  const options = {
    environment: createEnvironment(loaded, inputsForRetry(await runStore.read(run), inputs)),
    ask: alwaysLook,
  };
  const plan = await planFlow(loaded.flow, options);
  const planned = plan.steps.get(step);
  return {
    remedies: planned ? await findRemedies(planned, options, failures, waiting) : [],
    whyNoRetry: whyNoRetry(plan, step, fields),
  };
}
