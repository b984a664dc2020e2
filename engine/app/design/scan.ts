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
import { REJECTED } from "../../../shared/flow.ts";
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
import type { TransformationOptions } from "../../runtime/transformations/execution.ts";
import type { Sources } from "../../runtime/transformations/sources.ts";
import { Transformation } from "../../runtime/transformations/transformation.ts";
import { loadPlugins } from "../plugins/load.ts";
import { environmentOf } from "./analyse.ts";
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
function flowUpTo(flow: Flow, { steps: graph }: Graph, { step: name, port, hopTo }: ScanSubject): Flow {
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

/** One reading of all the rows of a step. It is a preview, so steps with effects only pass their rows on. */
export class Scan {
  #run: Transformation | undefined;
  #rows = 0;

  get progress(): ScanProgress {
    const reading = this.#run?.metrics().filter(({ state }) => state === "running") ?? [];
    const fractions = reading.flatMap(({ progress }) => progress ?? []);
    return { rows: this.#rows, fraction: fractions.length > 0 ? Math.min(...fractions) : undefined };
  }

  async read(
    draft: Draft,
    subject: ScanSubject,
    request: ScanRequest,
    options: Pick<TransformationOptions, "signal" | "threads" | "alwaysThreaded" | "batchRows"> = {},
  ): Promise<Scanned<unknown>> {
    const environment = await environmentOf(draft);
    environment.data.previewsAllRows = true;
    await loadPlugins(environment.data.project);
    const graph = await resolveGraph(draft.flow, (text) => environment.expand(text));
    if (!graph.steps.get(subject.step)?.active) throw new Error(`"${subject.step}" does not run`);
    const reader = readerFor(request, subject.fields);
    const failed = new Map<string, number>();
    const take = (batch: Batch) => {
      this.#rows += batch.length;
      reader.add(batch);
      if (reader.hasEnough?.()) run.stop();
    };
    const run: Transformation = new Transformation(flowUpTo(draft.flow, graph, subject), {
      ...options,
      environment,
      log: new Logger(() => {}, "nothing", draft.flow.name),
      preview: true,
      sampleRows: () => Infinity,
      setAside: (step, { batch }) => void failed.set(step, (failed.get(step) ?? 0) + batch.length),
      taps: new Map([[END, { rows: take }]]),
      variant: {
        adjust({ steps, problems }) {
          const problem = problems.find(({ severity }) => severity === "error");
          if (problem) throw new Error(`${problem.step}: ${problem.message}`);
          if (shapeOf(steps.get(END)!.plan?.fields ?? []) !== shapeOf(subject.fields))
            throw new Error("The fields have changed since the preview. Refresh it, and try again");
        },
      },
    });
    this.#run = run;
    const { error } = await run.run();
    options.signal?.throwIfAborted();
    if (error) throw new Error(error.step && error.step !== END ? `${error.step}: ${error.message}` : error.message);
    return {
      answer: reader.finish(run.sources),
      rows: this.#rows,
      failed: Array.from(failed, ([step, rows]) => ({ step, rows })),
      notRun: [...run.plan!.steps].filter(([, { plan }]) => plan?.effects).map(([name]) => name),
    };
  }
}
