import type { Flow } from "../../../shared/flow.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import { messageOf } from "../../base/errors.ts";
import type { Logger } from "../../base/logger.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { storableInputs } from "../../sdk/environment/stored-inputs.ts";
import { markTouches } from "../../sdk/environment/touches.ts";
import { noteRun, storableTouches, valuesOf } from "../lineage/sightings.ts";

export interface LineageOfRun {
  flow: Flow;
  environment: Environment;
  passwords: Set<string>;
  log: Logger;
  /** The file of the flow whose run this is a child of. */
  parentFile?: string;
}

/** Keeps what a run touches, and tells the project's OpenLineage endpoint. Call the result at its end. Neither fails. */
export function startLineage(run: LineageOfRun, started: RunRecord): (record: RunRecord) => Promise<void> {
  const { flow, environment, passwords, log } = run;
  const values = valuesOf(flow, environment, passwords);
  const warn = (error: unknown) => log.warn(`The run's lineage is not kept: ${messageOf(error)}`);
  const events = environment.data.project?.settings.lineage
    ? import("../lineage/events/run-events.ts").then(({ startEvents }) => startEvents(run, started)).catch(warn)
    : undefined;
  return async (record) => {
    const { flowId, startedAt, state, committed, retryOf } = record;
    markTouches(flow, environment.touches);
    const touches = storableTouches(environment.touches, passwords);
    // The run may have found out meanwhile that one of them is a password.
    const [names, given] = [values.names, values.given].map(
      (variables) => storableInputs({ variables }, passwords).variables!,
    );
    try {
      if ((state === "success" || committed) && retryOf === undefined)
        noteRun(flowId, { startedAt, environment: environment.data.environmentName, names, given, touches });
    } catch (error) {
      log.detailed(`The run's lineage is not kept: ${messageOf(error)}`);
    }
    await (await events)?.(record, touches).catch(warn);
  };
}
