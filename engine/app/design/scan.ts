import type { Draft } from "../../../shared/api/design.ts";
import type {
  MatchingRows,
  RowTest,
  Scanned,
  ScanProgress,
  ScanRequest,
  ScanSubject,
} from "../../../shared/api/profile.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Flow, Hop } from "../../../shared/flow.ts";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import { dependencies, reachable } from "../../../shared/graph.ts";
import { Logger } from "../../base/logger.ts";
import { chartMaker } from "../../compute/profile/chart.ts";
import { ColumnProfiler, limitsFor } from "../../compute/profile/column-profiler.ts";
import { passes } from "../../compute/profile/value-test.ts";
import { Batch } from "../../data/batch.ts";
import { MEGABYTE } from "../../data/memory.ts";
import { packBatch } from "../../data/pack.ts";
import type { Graph } from "../../runtime/planning/graph.ts";
import { resolveGraph } from "../../runtime/planning/graph.ts";
import type { FlowPlan } from "../../runtime/planning/plan.ts";
import type { Tap, TransformationOptions } from "../../runtime/transformations/execution.ts";
import type { Sources } from "../../runtime/transformations/sources.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { loadPlugins } from "../plugins/load.ts";
import { environmentOf } from "./analyse.ts";
import { feedName, fromKept, isStandIn } from "./kept/from-kept.ts";
import { usableKept } from "./kept/kept-steps.ts";
import { SampleTable } from "./sample-table.ts";

const MOST_MATCHES = 1000;
const MOST_MATCH_BYTES = 8 * MEGABYTE;
/** No step of the user's has this name. */
const END = "\u200bend";

/** Makes an answer of batches, and keeps little of them. */
interface Reader<Answer = unknown> {
  add(batch: Batch): void;
  hasEnough?(): boolean;
  finish(sources: Sources): Answer;
}

function profileReader(fields: Field[]): Reader {
  const profilers = fields.map((field) => new ColumnProfiler(field, limitsFor(fields.length)));
  return {
    add: (batch) => profilers.forEach((profiler, at) => profiler.add(batch.column(at))),
    finish: () => profilers.map((profiler) => profiler.finish()),
  };
}

function matchReader(fields: Field[], { column, test }: RowTest): Reader<MatchingRows> {
  const kept: Batch[] = [];
  let bytes = 0;
  let hasMore = false;
  return {
    add(batch) {
      const matches = batch.filter(passes(batch.column(column), test));
      for (let row = 0; row < matches.length && !hasMore; row++) {
        hasMore = kept.length === MOST_MATCHES || bytes > MOST_MATCH_BYTES;
        if (hasMore) break;
        kept.push(Batch.join([matches.slice(row, row + 1)]));
        bytes += packBatch(kept.at(-1)!).length;
      }
    },
    hasEnough: () => hasMore,
    finish(sources) {
      const table = new SampleTable(fields, kept);
      const rows = table.page({}, 0, kept.length, sources);
      const whole = rows.flatMap(({ cut }, row) =>
        cut?.length ? [[row, table.page({}, row, 1, sources, true)[0]]] : [],
      );
      return { rows, whole: Object.fromEntries(whole), hasMore };
    },
  };
}

function readerFor(request: ScanRequest, fields: Field[]): Reader {
  if (request.kind === "profile") return profileReader(fields);
  return request.kind === "chart" ? chartMaker(fields, request.query) : matchReader(fields, request.where);
}

/**
 * The step and those before it. The rows that are wanted go to `END`. Any other hop that leaves these steps ends in a
 * step that does nothing, so that rows are still dealt among the same number of hops.
 */
function flowUpTo(flow: Flow, { steps: graph }: Graph, { step: name, port, hopTo }: Omit<ScanSubject, "fields">): Flow {
  const needed = reachable(dependencies(flow), name, "upstream").add(name);
  const steps = flow.steps.filter((step) => needed.has(step.name));
  const endIn = (to: string, from: string, output: string): Hop => {
    steps.push({ name: to, type: "dummy", settings: {} });
    return { from, output, to };
  };
  const { outgoing } = graph.get(name)!;
  const wanted = outgoing.find(({ to, output }) => to === hopTo && output === port);
  // They are in the order of their hops.
  let unused = [...needed].flatMap((step) => graph.get(step)?.outgoing ?? []);
  const hops = flow.hops.flatMap((hop) => {
    const { from, to } = hop;
    if (!needed.has(from) || hop.disabled || (from === name && !wanted)) return [];
    if (needed.has(to)) return [hop];
    const link = unused.find((each) => each.from === from && each.to === to);
    unused = unused.filter((each) => each !== link);
    return link ? [endIn(link === wanted ? END : `${END} ${steps.length}`, from, link.output)] : [];
  });
  if (!wanted) hops.push(endIn(END, name, port));
  // As in a preview, rejected rows that no hop takes have only their description added.
  const isLoose = port === REJECTED && !outgoing.some(({ output }) => output === REJECTED);
  const errorFields = { count: "", field: "", code: "" };
  return {
    ...flow,
    hops,
    steps: steps.map((step) => (isLoose && step.name === name ? { ...step, errorFields } : step)),
  };
}

const shapeOf = (fields: Field[]) => JSON.stringify(fields.map(({ name, type }) => [name, type]));

export type ScanOptions = Pick<TransformationOptions, "signal" | "threads" | "alwaysThreaded" | "batchRows">;

/** What is to be run. Kept rows stand in for their steps in `flow`, while `graph` is that of the flow as it is drawn. */
type Part = ReturnType<typeof fromKept> & { environment: Environment; graph: Graph };

/** One reading of all the rows of a step. It is a preview, so steps with effects only pass their rows on. */
export class Scan {
  run: Transformation | undefined;
  #rows: number | undefined;

  get progress(): ScanProgress {
    const metrics = this.run?.metrics() ?? [];
    const fractions = metrics.flatMap(({ state, progress }) => (state === "running" ? (progress ?? []) : []));
    const rows = this.#rows ?? Math.max(0, ...metrics.map(({ written }) => written));
    return { rows, fraction: fractions.length > 0 ? Math.min(...fractions) : undefined };
  }

  count(rows: number): void {
    this.#rows = (this.#rows ?? 0) + rows;
  }

  /** By default the last steps are wanted. The step `anew` runs even if its rows are kept. */
  async prepare(draft: Draft, wanted?: string[], anew?: string): Promise<Part> {
    const environment = await environmentOf(draft);
    environment.data.previewsAllRows = true;
    await loadPlugins(environment.data.project);
    const graph = await resolveGraph(draft.flow, (text) => environment.expand(text));
    const idle = wanted?.find((name) => !graph.steps.get(name)?.active);
    if (idle !== undefined) throw new Error(`"${idle}" does not run`);
    if (wanted) this.count(0);
    const kept = await usableKept(draft.flow, environment);
    kept.delete(anew!);
    const last = [...graph.steps].filter(([, { active, outgoing }]) => active && outgoing.length === 0);
    return { ...fromKept(draft.flow, graph, kept, wanted ?? last.map(([name]) => name)), environment, graph };
  }

  async upTo(part: Part, subject: Omit<ScanSubject, "fields">): Promise<Part> {
    const { flow, feeds, environment } = part;
    const graph = await resolveGraph(flow, (text) => environment.expand(text), new Set(feeds.keys()));
    const feed = feedName(subject.step, subject.port);
    return { ...part, flow: flowUpTo(flow, graph, feeds.has(feed) ? { ...subject, step: feed, port: MAIN } : subject) };
  }

  async through(part: Part, taps: Map<string, Tap>, options: ScanOptions, check?: (plan: FlowPlan) => void) {
    const { flow, environment, feeds, sources, used } = part;
    const failed = new Map<string, number>();
    const run = new Transformation(flow, {
      ...options,
      environment,
      feeds,
      sources,
      log: new Logger(() => {}, "nothing", flow.name),
      preview: true,
      sampleRows: () => Infinity,
      setAside: (step, { batch }) => void failed.set(step, (failed.get(step) ?? 0) + batch.length),
      taps,
      variant: {
        adjust(plan) {
          const problem = plan.problems.find(({ severity }) => severity === "error");
          if (problem) throw new Error(`${problem.step}: ${problem.message}`);
          check?.(plan);
        },
      },
    });
    this.run = run;
    const { error } = await run.run();
    options.signal?.throwIfAborted();
    if (error)
      throw new Error(error.step && !isStandIn(error.step) ? `${error.step}: ${error.message}` : error.message);
    const notRun = [...run.plan!.steps].filter(([, { plan }]) => plan?.effects).map(([name]) => name);
    return {
      run,
      failed: [...used.flatMap((kept) => kept.failed), ...Array.from(failed, ([step, rows]) => ({ step, rows }))],
      notRun: [...used.flatMap((kept) => kept.notRun), ...notRun],
    };
  }

  async read(
    draft: Draft,
    subject: ScanSubject,
    request: ScanRequest,
    options: ScanOptions = {},
  ): Promise<Scanned<unknown>> {
    const part = await this.upTo(await this.prepare(draft, [subject.step]), subject);
    const reader = readerFor(request, subject.fields);
    const take = (batch: Batch) => {
      this.count(batch.length);
      reader.add(batch);
      if (reader.hasEnough?.()) this.run!.stop();
    };
    const { run, ...notes } = await this.through(part, new Map([[END, { rows: take }]]), options, ({ steps }) => {
      if (shapeOf(steps.get(END)!.plan?.fields ?? []) !== shapeOf(subject.fields))
        throw new Error("The fields have changed since the preview. Refresh it, and try again");
    });
    return { answer: reader.finish(run.sources), rows: this.progress.rows, ...notes };
  }
}
