import type { Field } from "../../../shared/fields.ts";
import type { Fate } from "../../../shared/rejects.ts";
import { packBatch, unpackBatch } from "../../data/pack.ts";
import { loadPluginsToRun } from "../plugins/load.ts";
import { Environment } from "../../sdk/environment/environment.ts";
import { Logger } from "../../base/logger.ts";
import { MemoryBudget } from "../../data/memory.ts";
import type { Rejection } from "../../runtime/planning/rejections.ts";
import { keepSecret, knownSecrets } from "../../base/secrets.ts";
import { loadedFiles } from "../../runtime/transformations/file-use.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { ChildThread, ChildThreadParent } from "../../runtime/jobs/child-protocol.ts";
import type { Remote } from "../../../shared/channel.ts";
import type { ParentRun } from "../../runtime/transformations/flow-run.ts";

const METRICS_MILLISECONDS = 200;

/** Runs the transformations of a job that is on another thread or machine. */
export function createChildService(parent: Pick<Remote<ChildThreadParent>, keyof ChildThreadParent>): ChildThread {
  let transformation: Transformation;
  /** Settles once the latest task has its transformation, which a command that follows close behind must wait for. */
  let ready: Promise<unknown> = Promise.resolve();

  function reportRejected(step: string, { batch, failures }: Rejection, fields: Field[], fate: Fate): Promise<void> {
    return parent.rejected(step, { fields, packed: [packBatch(batch)] }, failures, fate, transformation.sources.list);
  }

  /** The flows that its steps run are children of the run on the other thread. */
  function standInFor(id: string, environment: Environment, logger: Logger): ParentRun {
    let children = 0;
    return {
      id,
      environment,
      runLog: { logger, write: logger.sink, writesTo: () => false },
      flowIds: new Map(),
      addChild: () => ++children,
      childRejected: (rows, fate) => void parent.childRejected(rows, fate),
      childEnded: (record, { reads, writes, stamps, patterns }) =>
        void parent.childEnded(record, { reads, writes, stamps, patterns }),
    };
  }

  return {
    async run({
      run,
      flow,
      previous: { fields, files, packed },
      secrets,
      logLevel,
      memory,
      threads,
      batchRows,
      inJob,
      environment: data,
    }) {
      secrets.forEach(keepSecret);
      ready = loadPluginsToRun(data.project);
      await ready;
      const environment = new Environment(data);
      environment.previous = { fields, files, batches: packed.map(unpackBatch) };
      environment.commits.loadedFiles = () => loadedFiles(flow, transformation.sources.list);
      environment.commits.listeners.push((commit) => parent.noteCommit(commit));
      environment.commits.beforeEffect = () => parent.beforeEffect();
      const log = new Logger((line) => void parent.log(line), logLevel, flow.name);
      transformation = new Transformation(flow, {
        environment,
        owner: standInFor(run, environment, log),
        threads,
        batchRows,
        inJob,
        memory: new MemoryBudget(memory),
        log,
        advise: (step, advice) => void parent.advise(step, advice),
        checked: (step, findings) => void parent.checked(step, findings),
        setAside: (step, rejection, rejectedFields) => reportRejected(step, rejection, rejectedFields, "set-aside"),
        beforeCommit: () => parent.beforeCommit(),
        failedRows: (...values) => void reportRejected(...values),
      });
      const ticker = setInterval(() => void parent.metrics(transformation.metrics()), METRICS_MILLISECONDS);
      void parent.metrics([]);
      const outcome = await transformation.run();
      clearInterval(ticker);
      await parent.metrics(transformation.metrics());
      const { resultRows, assigned } = environment;
      const rows = resultRows && { fields: resultRows.fields, packed: resultRows.batches.map(packBatch) };
      return {
        outcome,
        rows,
        assigned,
        secrets: knownSecrets(),
        sources: transformation.sources.list,
        touches: { ...environment.touches },
      };
    },
    command: (name) => ready.then(() => transformation[name]()),
  };
}
