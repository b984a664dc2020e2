import { isDeepStrictEqual } from "node:util";
import type { GridAction, GridOutcome, GridPlace } from "../../../../shared/api/transform.ts";
import type { Flow, Hop, Step } from "../../../../shared/flow.ts";
import { MAIN, REJECTED, withStepChanged } from "../../../../shared/flow.ts";
import { defaultPort, freeName, hopKey } from "../../../../shared/graph.ts";
import type { PlannedStep } from "../../../runtime/planning/plan.ts";
import { planFlow } from "../../../runtime/planning/plan.ts";
import type { PlanOptions } from "../../../runtime/planning/plan-step.ts";
import { renameFields } from "../renaming/fields.ts";
import type { Change } from "./changes.ts";
import type { Selected } from "./extend.ts";
import { aheadOf, entryGiving, extended } from "./extend.ts";

type Plan = Awaited<ReturnType<typeof planFlow>>;

const leaves = ({ step, outputs }: PlannedStep, hop: Hop, port: string) =>
  hop.from === step.name && (hop.output ?? defaultPort(outputs)) === port;

/** The new step takes over the hops, each in its place, as the order of a step's inputs goes by that. */
function withStepAfter(flow: Flow, from: PlannedStep, port: string, moved: Hop[], step: Step): Flow {
  const arriving = { from: from.step.name, to: step.name, ...(port !== defaultPort(from.outputs) && { output: port }) };
  const hops = flow.hops.flatMap((hop) => {
    if (!moved.includes(hop)) return hop;
    const { output: _, ...rest } = hop;
    return [...(hop === moved[0] ? [arriving] : []), { ...rest, from: step.name }];
  });
  const deals = from.step.roundRobin && moved.length > 1;
  return {
    ...flow,
    steps: [...flow.steps, deals ? { ...step, roundRobin: true } : step],
    hops: moved.length > 0 ? hops : [...hops, arriving],
  };
}

const handlesFailures = ({ onError, errorLimit }: Step) => onError === "set-aside" || errorLimit !== undefined;

/** Whether all that leaves a step goes down these hops, and a failing row stops the run as in a new step. */
const isOpenToMore = (flow: Flow, { step }: PlannedStep, hops: Hop[]) =>
  !handlesFailures(step) && flow.hops.every((hop) => hop.from !== step.name || hops.includes(hop));

/** The flow with a change made part of the step in view, or of a Formula just before it. */
function withExtension(flow: Flow, plan: Plan, viewed: PlannedStep, change: Change): Flow | undefined {
  const namesAt = ({ inputFields }: PlannedStep) => (inputFields[MAIN] ?? []).map(({ name }) => name);
  const extend = (planned: PlannedStep, by: Change) => {
    const settings = extended(planned.step, by, namesAt(planned));
    return settings && withStepChanged(flow, planned.step.name, { settings });
  };
  const own = extend(viewed, change);
  const arriving = flow.hops.filter(({ to }) => to === viewed.step.name);
  if (own || arriving.length !== 1) return own;
  const before = plan.steps.get(arriving[0].from)!;
  const earlier = aheadOf(viewed.step, change, namesAt(viewed));
  const isOpen = arriving[0].output !== REJECTED && isOpenToMore(flow, before, arriving);
  return earlier && isOpen ? extend(before, earlier) : undefined;
}

function fieldsLeaving({ steps }: Plan, name: string) {
  const { outputs, outputFields } = steps.get(name)!;
  // Through JSON, so that a key with no value is the same as none.
  return JSON.parse(JSON.stringify(outputFields[defaultPort(outputs)] ?? null));
}

/** The first thing that a change has broken further on. */
function newProblem(before: Plan, after: Plan): string | undefined {
  const found = after.problems.find(
    ({ step, message }) => !before.problems.some((old) => old.step === step && old.message === message),
  );
  return found && `"${found.step}" now has a problem: ${found.message}`;
}

/**
 * Makes a grid action part of a flow. Its meaning is always that of a new step after the rows in view. A step that is
 * there already takes the work over only where the result is the same.
 */
export async function transformFlow(
  flow: Flow,
  place: GridPlace,
  action: GridAction,
  change: Change,
  options: PlanOptions,
): Promise<GridOutcome> {
  const before = await planFlow(flow, options);
  const viewed = before.steps.get(place.step);
  if (!viewed) throw new Error(`The flow no longer has a step "${place.step}"`);
  const { port, hop: selected } = place;
  const ofPort = flow.hops.filter((hop) => leaves(viewed, hop, port));
  if (port === REJECTED && ofPort.every(({ disabled }) => disabled))
    throw new Error(`Send the failing rows of "${place.step}" to a step first`);
  const one = ofPort.filter((hop) => selected && hopKey(hop) === hopKey(selected));
  const moved = one.length > 0 ? one : ofPort;

  const added = { ...change.step, name: freeName(flow, change.step.name) };
  let result = { flow: withStepAfter(flow, viewed, port, moved, added), step: added.name };
  let after = await planFlow(result.flow, options);
  const fault = after.problems.find(({ step, severity }) => step === added.name && severity === "error");
  if (fault) throw new Error(fault.message);

  const mayExtend =
    port === defaultPort(viewed.outputs) && isOpenToMore(flow, viewed, moved) && !handlesFailures(added);
  const merged = mayExtend && withExtension(flow, before, viewed, change);
  if (merged) {
    const planned = await planFlow(merged, options);
    const fields = fieldsLeaving(planned, place.step);
    if (fields && isDeepStrictEqual(fields, fieldsLeaving(after, added.name))) {
      result = { flow: merged, step: place.step };
      after = planned;
    }
  }
  const tooLate = viewed.plan?.kind === "sink" ? `This does not change what "${place.step}" writes.` : undefined;
  if (action.kind !== "rename") return { ...result, renames: [], note: newProblem(before, after) ?? tooLate };
  const entries = after.steps.get(result.step)!.step.settings.fields as Selected[];
  const path = ["fields", entryGiving(entries, action.field), "rename"];
  return {
    ...(await renameFields(result.flow, result.step, [{ path, name: action.name }], options)),
    step: result.step,
  };
}
