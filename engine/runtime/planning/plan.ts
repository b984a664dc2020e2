import type { Analysis, Problem, StepAnalysis } from "../../../shared/analysis.ts";
import type { Field } from "../../../shared/fields.ts";
import { withUniqueNames } from "../../../shared/fields.ts";
import type { Flow } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { Batch } from "../../data/batch.ts";
import type { StepPlan } from "../../sdk/step.ts";
import type { GraphStep, Link } from "./graph.ts";
import { resolveGraph } from "./graph.ts";
import type { LineUp } from "./line-up.ts";
import { lineUp } from "./line-up.ts";
import type { PlanOptions } from "./plan-step.ts";
import { planStep, withPlanContext } from "./plan-step.ts";
import { partialInputProblems } from "./partial-input.ts";
import { positionProblems } from "./position-problems.ts";
import { errorHopFields } from "./error-hop.ts";
import { allowsCopies, positionOf } from "../../sdk/plan-traits.ts";
import { resumeProblems } from "./resumability.ts";
import { byName } from "../../../shared/names.ts";
import { partialTotalProblems } from "./partial-totals.ts";

/** Rows that stand in for a step: it is not planned, nothing flows into it, and these leave by its first output. */
export interface Feed {
  fields: Field[];
  batches: Iterable<Batch> | AsyncIterable<Batch>;
  /** They stand for those of an error hop. */
  rejected?: boolean;
  /** The rows come from a parent flow, and go through the step as its main input. It answers each batch with one. */
  through?: boolean;
}

export interface PlannedStep extends GraphStep {
  /** Missing while the step has an error or its fields are unknown. */
  plan?: StepPlan;
  inputFields: Record<string, Field[]>;
  outputFields: Record<string, Field[]>;
  /** For each hop whose fields differ from those of its input: the conversion that aligns them. */
  fitters: Map<Link, LineUp["fitters"][number]>;
  /** What the step was told when it asked, for threads that plan it again. */
  answers: unknown[];
}

export interface FlowPlan {
  steps: Map<string, PlannedStep>;
  problems: Problem[];
}

export interface FlowPlanOptions extends PlanOptions {
  feeds?: ReadonlyMap<string, Feed>;
}

/** Works out the fields of each input. Returns whether all of them are known and sound. */
function gatherInputs(
  current: PlannedStep,
  { steps, problems }: FlowPlan,
  { environment, feeds }: FlowPlanOptions,
): boolean {
  const report = (severity: Problem["severity"], message: string) =>
    problems.push({ severity, step: current.step.name, message });
  let complete = true;
  for (const port of current.inputs) {
    const links = current.incoming.filter((link) => link.input === port.name);
    if (links.length === 0 && !port.optional) {
      report("error", `The ${port.name} input needs a hop from a step that runs`);
      complete = false;
    }
    const arriving = links.map((link): Field[] | undefined => steps.get(link.from)?.outputFields[link.output]);
    if (arriving[0]) current.inputFields[port.name] = arriving[0];
    if (!arriving.every((fields) => fields !== undefined)) complete = false;
    else if (arriving.length > 1) {
      const areRejected = links.every(({ from, output }) => output === REJECTED || feeds?.get(from)?.rejected);
      const lined = lineUp(arriving, current.outgoing.length === 0, environment.conventions, areRejected);
      current.inputFields[port.name] = lined.fields;
      links.forEach((link, hop) => current.fitters.set(link, lined.fitters[hop]));
      for (const { hop, severity, message } of lined.problems) {
        report(severity, `The rows from "${links[0].from}" and "${links[hop].from}" ${message}`);
        complete &&= severity !== "error";
      }
    }
  }
  return complete;
}

function readingFrom({ batches }: Feed, plan: StepPlan): StepPlan {
  return {
    ...plan,
    kind: "source",
    async open(run) {
      const runner = await plan.open(run);
      return {
        async *read() {
          for await (const batch of batches) yield runner.process!(batch, run.rejecter(batch), []) as Batch;
        },
      };
    },
  };
}

async function planOne(current: PlannedStep, flowPlan: FlowPlan, options: FlowPlanOptions) {
  const { step, definition } = current;
  const { problems } = flowPlan;
  const feed = options.feeds?.get(step.name);
  if (feed && !feed.through)
    return { kind: "source", fields: feed.fields, open: () => ({ read: () => feed.batches }) } satisfies StepPlan;
  if (feed) current.inputFields[MAIN] = feed.fields;
  const complete = gatherInputs(current, flowPlan, options);
  if (!definition) {
    problems.push({ severity: "error", step: step.name, message: `There is no type of step called "${step.type}"` });
    return undefined;
  }
  const outcome = complete
    ? await planStep(step, definition, current.inputFields, options)
    : await withPlanContext(step, definition, current.inputFields, options, () => undefined);
  problems.push(...outcome.problems);
  current.answers = outcome.answers;
  const plan = outcome.result;
  if (plan && (step.copies ?? 1) > 1 && !allowsCopies(plan) && plan.kind !== "stateless") {
    problems.push({
      severity: "warning",
      step: step.name,
      message: "This step runs as one copy, so that its result is right",
    });
  }
  return plan && feed ? readingFrom(feed, plan) : plan;
}

/** Lets fields flow through a transformation, and checks each step that would run. */
export async function planFlow(flow: Flow, options: FlowPlanOptions): Promise<FlowPlan> {
  const graph = await resolveGraph(flow, (text) => options.environment.expand(text), new Set(options.feeds?.keys()));
  const flowPlan: FlowPlan = { steps: new Map(), problems: graph.problems };
  for (const [name, graphStep] of graph.steps) {
    const current: PlannedStep = {
      ...graphStep,
      inputFields: byName(),
      outputFields: byName(),
      fitters: new Map(),
      answers: [],
    };
    flowPlan.steps.set(name, current);
    current.plan = current.active ? await planOne(current, flowPlan, options) : undefined;
    if (!current.plan) continue;
    const { fields, portFields = {} } = current.plan;
    for (const { name: port } of current.outputs)
      current.outputFields[port] = Object.hasOwn(portFields, port) ? withUniqueNames(portFields[port]) : fields;
    current.outputFields[REJECTED] = errorHopFields(rejectedFieldsOf(current), current.step);
  }
  flowPlan.problems.push(
    ...positionProblems(flowPlan),
    ...partialTotalProblems(flowPlan),
    ...partialInputProblems(flow, flowPlan, options),
  );
  if (flow.resumable && !options.preview && !options.feeds?.size && !options.retried)
    flowPlan.problems.push(...resumeProblems(flowPlan));
  return flowPlan;
}

export function rejectedFieldsOf({ plan, inputFields }: Pick<PlannedStep, "plan" | "inputFields">): Field[] {
  return plan?.rejectedFields ?? inputFields[MAIN] ?? plan?.fields ?? [];
}

export function analysisOf({ steps, problems }: FlowPlan): Analysis {
  const describe = ({
    caption,
    inputs,
    outputs,
    active,
    plan,
    inputFields,
    outputFields,
  }: PlannedStep): StepAnalysis => {
    return {
      caption,
      inputs,
      outputs,
      active,
      kind: plan?.kind,
      effects: plan?.effects,
      hasPosition: positionOf(plan) && true,
      copies: plan && allowsCopies(plan),
      inputFields,
      outputFields,
    };
  };
  return { steps: byName([...steps].map(([name, step]) => [name, describe(step)])), problems };
}
