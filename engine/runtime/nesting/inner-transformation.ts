import type { Flow } from "../../../shared/flow.ts";
import { SettingError } from "../../base/errors.ts";
import { Logger } from "../../base/logger.ts";
import type { Batch } from "../../data/batch.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Runner, StepRun } from "../../sdk/step.ts";
import type { Feed, FlowPlan } from "../planning/plan.ts";
import type { Tap } from "../transformations/execution.ts";
import { executionOf } from "../transformations/execution.ts";
import { Transformation } from "../transformations/transformation.ts";
import type { ChildStream } from "./stream.ts";

/** A planned transformation that runs inside a step, as part of the step's run. */
interface Child {
  flow: Flow;
  environment: Environment;
  plan: FlowPlan;
  feeds: ReadonlyMap<string, Feed>;
  /** Its steps whose rows leave by the outer step's ports. */
  outputs: { port: string; step: string }[];
}

/** Takes the problems out of a child's plan, and throws the first error. */
export function throwProblems(flow: Flow, plan: FlowPlan, warn: (message: string) => void): void {
  for (const { severity, step, message } of plan.problems.splice(0)) {
    const placed = `In ${flow.name}${step === undefined ? "" : `, "${step}"`}: ${message}`;
    if (severity === "error") throw new SettingError("file", placed);
    warn(placed);
  }
}

/** The child's log lines, advice and failing rows are the parent's, under names such as `Add tax › Check`. */
function createChild(
  { flow, environment, plan, feeds, outputs }: Child,
  name: string,
  run: StepRun,
  stream: ChildStream,
) {
  const execution = executionOf(run);
  const { setAside, failedRows, checked, advise, sampleRows, threads, batchRows, preview, owner } = execution.options;
  const inside = (step?: string) => (step === undefined ? name : `${name} › ${step}`);
  const tapOf = (port: string): Tap => ({
    rows: (batch) => stream.output(port, batch),
    hasEnough: () => stream.hasEnough,
  });
  const isFed = feeds.size > 0;
  execution.options.environment.touch(name).inner = environment.touches;
  return new Transformation(flow, {
    environment,
    threads,
    batchRows,
    preview,
    owner,
    beforeCommit: execution.options.beforeCommit,
    log: new Logger((line) => run.log.sink({ ...line, step: inside(line.step) }), run.log.level, flow.name),
    signal: run.signal,
    memory: execution.memory,
    within: { execution, step: name, plan },
    taps: new Map(outputs.map(({ port, step }) => [step, tapOf(port)])),
    setAside: setAside && ((step, ...rows) => setAside(inside(step), ...rows)),
    failedRows: failedRows && ((step, ...rows) => failedRows(inside(step), ...rows)),
    checked: checked && ((step, findings) => checked(inside(step), findings)),
    advise: advise && ((step, advice) => advise(inside(step), advice)),
    sampleRows: sampleRows && (() => (isFed ? Infinity : sampleRows(name))),
  });
}

export function innerRunner(child: Child, name: string, run: StepRun, stream: ChildStream) {
  const transformation = createChild(child, name, run, stream);
  const abandon = () => stream.abandon();
  run.signal.addEventListener("abort", abandon);
  let running: Promise<unknown> | undefined;
  const start = () => (running ??= transformation.run().finally(() => stream.childEnded()));
  return {
    process(batch: Batch) {
      void start();
      return stream.offer(batch);
    },
    finish() {
      void start();
      return stream.rest();
    },
    async close() {
      abandon();
      await running;
      run.signal.removeEventListener("abort", abandon);
    },
  } satisfies Runner;
}
