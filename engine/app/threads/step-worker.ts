import { once } from "node:events";
import { workerData } from "node:worker_threads";
import { MAIN } from "../../../shared/flow.ts";
import type { StepPlan } from "../../sdk/step.ts";
import { carryingFor } from "../../runtime/steps/early-prepare.ts";
import { unpackBatch } from "../../data/pack.ts";
import { loadPluginsToRun } from "../plugins/load.ts";
import { stepRegistry } from "../../sdk/registry.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import type { LogSink } from "../../base/logger.ts";
import { Logger } from "../../base/logger.ts";
import { MemoryBudget } from "../../data/memory.ts";
import { planStep } from "../../runtime/planning/plan-step.ts";
import { keepSecret } from "../../base/secrets.ts";
import { SharedThings } from "../../runtime/transformations/shared-things.ts";
import { Sources } from "../../runtime/transformations/sources.ts";
import { StepCopy } from "../../runtime/steps/step-copy.ts";
import { PieceClaims } from "../../runtime/threads/piece-claims.ts";
import type { OpenStep } from "../../runtime/threads/piece-work.ts";
import { PieceWork } from "../../runtime/threads/piece-work.ts";
import type {
  StepThread,
  StepThreadParent,
  StepToPlan,
  ThreadStep,
  ThreadTask,
} from "../../runtime/threads/protocol.ts";
import { packResult } from "../../runtime/threads/protocol.ts";
import { setUpEngine } from "../set-up.ts";
import { serveParent } from "../../base/threads/thread.ts";

setUpEngine();

const [task] = (await once(workerData, "message")) as [ThreadTask];
const environment = new Environment(task.environment);
const sources = new Sources(task.sources);
const shared = new SharedThings();
// The main thread has logged whatever a step says as it opens.
let sink: LogSink = () => {};
const log = new Logger((line) => sink(line), task.logLevel, task.environment.flow.name);

function mainThreadOnly(): never {
  throw new Error("A step that may run on threads cannot do this; declare it as ordered");
}

async function planOf({ step, inputFields, answers }: StepToPlan): Promise<StepPlan> {
  if (!stepRegistry.has(step.type)) await loadPluginsToRun(task.environment.project);
  const definition = await stepRegistry.get(step.type)!.load();
  const { result: plan, problems } = await planStep(step, definition, inputFields, {
    environment,
    batchRows: task.batchRows,
    preview: task.preview,
    ask: ({ index }) => answers[index],
  });
  if (!plan) throw new Error(`${step.name}: ${problems.at(-1)?.message}`);
  return plan;
}

async function open(given: ThreadStep): Promise<OpenStep> {
  const { step, earlySink } = given;
  const own = await planOf(given);
  const plan = earlySink ? carryingFor(own, await planOf(earlySink), earlySink.inputFields[MAIN]) : own;
  const copy = new StepCopy(given, plan);
  if (given.routes) {
    await copy.open({
      log: log.forStep(step.name),
      signal: new AbortController().signal,
      copy: 0,
      copies: 1,
      memory: new MemoryBudget(Infinity),
      agree: async <Answer>() => given.agreed.shift() as Answer,
      source: (source) => sources.base({ step: step.name, label: step.name, unit: "row", ...source }),
      shared: (key, make) => shared.get(key, make),
      // The main thread has opened the step too, and has seen to these.
      resultFile() {},
      advise() {},
      output: mainThreadOnly,
      beforeCommit: mainThreadOnly,
      enough: mainThreadOnly,
    });
  }
  for (const [port, packed] of given.sideBatches.splice(0)) await copy.runner.gather?.(unpackBatch(packed), port);
  if (given.shared !== undefined) copy.runner.adopt!(given.shared);
  return { ...given, copy };
}

for (const secret of task.secrets) keepSecret(secret);
const steps: OpenStep[] = [];
for (const given of task.steps) steps.push(await open(given));
const work = new PieceWork(steps, sources);
sink = work.log;

const parent = serveParent<StepThreadParent>({
  async readPieces(buffer) {
    const claims = new PieceClaims(buffer);
    const { count } = steps[0].copy.runner.pieces!;
    for (let index; (index = claims.claim(count)) !== undefined;)
      await parent.pieceRead.asEvent(packResult(await work.read(index, claims)));
  },
  prepare: async (batch) => packResult(await work.prepare(unpackBatch(batch))),
} satisfies StepThread);
