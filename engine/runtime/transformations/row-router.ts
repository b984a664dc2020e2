import { REJECTED } from "../../../shared/flow.ts";
import { counted, formatCount } from "../../../shared/run-words.ts";
import type { Batch } from "../../data/batch.ts";
import { batchToJson } from "../../data/json.ts";
import { logRows } from "./row-lines.ts";
import type { Execution, Tap } from "./execution.ts";
import type { SeenRows } from "../loads/load.ts";
import type { GraphStep } from "../planning/graph.ts";
import type { HopQueue } from "./hop-queue.ts";
import type { PlannedStep } from "../planning/plan.ts";
import { rejectedFieldsOf } from "../planning/plan.ts";
import type { Rejection } from "../planning/rejections.ts";
import { errorHopRows, sentOn } from "../planning/error-hop.ts";
import { describeFailures } from "../planning/rejections.ts";
import type { Product } from "../steps/step-copy.ts";
import { Stopwatch } from "../steps/stopwatch.ts";
import { WOULD_SPLIT } from "./whole-parents.ts";
import type { RowCounts } from "../steps/row-counts.ts";

/** Why a step's rows must not be set aside, for the sake of a position in its flow or in one that runs it. */
function whyLost(
  { positions, options: { within } }: Execution,
  step: string,
  inner = Boolean(within),
): string | undefined {
  return positions?.whyLost(step, inner) ?? (within && whyLost(within.execution, within.step, true));
}

/** Before this many rows, a limit in percent is not watched: one early failure would be 100%. */
const PERCENT_AFTER_ROWS = 1000;

/** The outputs whose rows count as written: those with a hop or, on a last step, the first. */
export function writtenPorts({ outgoing, outputs }: Pick<GraphStep, "outgoing" | "outputs">): Set<string> {
  const ports = outgoing.map((link) => link.output).filter((port) => port !== REJECTED);
  return new Set(ports.length > 0 ? ports : outputs.slice(0, 1).map((port) => port.name));
}

/** Where a step's rows go: down its hops, to whoever watches it, and for failing rows, where the user chose. */
export class RowRouter {
  readonly queues: HopQueue[] = [];
  readonly blocked = new Stopwatch();
  readonly tap: Tap | undefined;
  isBlocked = false;
  setAsideRows = 0;
  /** Of a load that has resumed: the step's counts in the runs before, which its error limit covers too. */
  earlier = { seen: 0, rejected: 0 };
  /** While a resumed load reads rows again for other outputs. This step has dealt with them already. */
  skipsRows = false;
  readonly #planned: PlannedStep;
  readonly #execution: Execution;
  readonly #written: Set<string>;
  readonly #dealt = new Map<string, number>();
  readonly #totals: () => RowCounts;
  #lastFailure = () => "";

  constructor(planned: PlannedStep, execution: Execution, totals: () => RowCounts) {
    this.#planned = planned;
    this.#execution = execution;
    this.#totals = totals;
    this.#written = writtenPorts(planned);
    this.tap = execution.options.taps?.get(planned.step.name);
  }

  /** True once the step has hops or a tap, and none of them wants more rows. */
  get unwanted(): boolean {
    return (
      (this.tap ? this.tap.hasEnough?.() === true : this.queues.length > 0) &&
      this.queues.every((queue) => queue.abandoned)
    );
  }

  /** The rows that the step has met and rejected, in the whole of a load that has resumed. */
  get counts(): SeenRows {
    const { rejected, read, written } = this.#totals();
    return { seen: this.earlier.seen + (read || written + rejected), rejected: this.earlier.rejected + rejected };
  }

  /** Whether rows that leave by this output go anywhere. */
  writes(port: string): boolean {
    return this.#written.has(port);
  }

  async take(product: Product, rowCounts: RowCounts): Promise<void> {
    if ("marker" in product) return this.#execution.load?.reach(this.#planned.step.name, product.marker.progress);
    if ("rejection" in product) return this.reject(product.rejection, rowCounts);
    for (const [port, batch] of product.outputs) {
      rowCounts[this.#written.has(port) ? "written" : "unwanted"] += batch.length;
      await this.send(port, batch);
    }
  }

  /** Sends rows that are counted already, to the hops that `wants` them. */
  async send(port: string, batch: Batch, wants: (queue: HopQueue) => boolean = () => true): Promise<void> {
    const { step, outputFields } = this.#planned;
    logRows(this.#execution.options.log, step.name, port, batch, outputFields[port]);
    await this.tap?.rows?.(batch, port, this.#written.has(port));
    const queues = this.queues.filter((queue) => queue.link.output === port && wants(queue));
    const dealt = this.#dealt.get(port) ?? 0;
    this.#dealt.set(port, dealt + batch.length);
    for (const [turn, queue] of queues.entries()) {
      let share = step.roundRobin ? batch.filter((row) => (dealt + row) % queues.length === turn) : batch;
      for (const edits of this.#execution.positions?.edits ?? [])
        if (edits.endsAt(queue.link)) share = edits.part(share, false);
      if (share.length > 0) await this.push(queue, share);
    }
  }

  async push(queue: HopQueue, batch: Batch, preparedFrom?: number): Promise<void> {
    this.isBlocked = true;
    await this.blocked.time(() => queue.push(batch, preparedFrom));
    this.isBlocked = false;
  }

  /** Rows that the user `skipped` in the debugger never stop the run. Others a thread has `sent` down the error hop. */
  async reject(rejection: Rejection, rowCounts: RowCounts, handled?: "skipped" | "sent"): Promise<void> {
    const { step, plan } = this.#planned;
    const { options, parents } = this.#execution;
    if (this.skipsRows) return void (rowCounts.read -= rejection.batch.length);
    const routed = this.queues.some((queue) => queue.link.output === REJECTED);
    const isSetAside = () =>
      step.onError === "set-aside" || rejection.failures.every(([{ code }]) => code === plan?.setsAside);
    const fields = rejectedFieldsOf(this.#planned);
    const splits = !routed && !handled && parents?.allows(step.name, rejection, fields) === false;
    const mayStop = !routed && !options.sampleRows && !handled;
    const whyNot = splits ? WOULD_SPLIT : mayStop && isSetAside() && whyLost(this.#execution, step.name);
    const stops = Boolean(whyNot) || (mayStop && !isSetAside());
    rowCounts.rejected += stops ? 1 : rejection.batch.length;
    await this.tap?.rejected?.(rejection);
    const keep = (rows: Rejection) =>
      routed ? options.failedRows?.(step.name, rows, fields, "sent-on") : options.setAside?.(step.name, rows, fields);
    if (stops) options.failedRows?.(step.name, rejection, fields, "stopped-run");
    if (stops) throw new Error(this.#describe(rejection, 0) + (whyNot ? `. ${whyNot}` : ""));
    if (!routed) this.setAsideRows += rejection.batch.length;
    await (parents ? parents.store(rejection, keep) : keep(rejection));
    if (routed) {
      const sent = sentOn(rejection, plan);
      for (const watch of this.#execution.errorHopWatchers) watch(sent);
      if (handled !== "sent") await this.send(REJECTED, errorHopRows(sent, step, this.#execution.sources));
    }
    this.#lastFailure = () => this.#describe(rejection, rejection.batch.length - 1);
    this.checkLimits(false);
  }

  /** The percentage is of rows that have been answered, so it is checked after a batch, and once more at the end. */
  checkLimits(answered: boolean | "finally"): void {
    const { rows, percent, afterRows = PERCENT_AFTER_ROWS } = this.#planned.step.errorLimit ?? {};
    if ((rows === undefined && percent === undefined) || this.#execution.options.sampleRows) return;
    const { seen, rejected } = this.counts;
    const fail = (count: string, limit: string) => {
      throw new Error(`${count} failed, more than the limit of ${limit}. The last: ${this.#lastFailure()}`);
    };
    // A batch's failures come before its good rows, so the number of all rows is not known here.
    if (rows !== undefined && rejected > rows) fail(counted(rejected, "row"), formatCount(rows));
    const due = answered === "finally" || (answered && seen >= afterRows);
    if (percent !== undefined && due && rejected * 100 > percent * seen)
      fail(
        `${formatCount(rejected)} of ${answered === "finally" ? "" : "the first "}${counted(seen, "row")}`,
        `${percent}%`,
      );
  }

  #describe({ batch, failures }: Rejection, row: number): string {
    const place = this.#execution.sources.describe(batch.origins[row]);
    return `${place ? `${place}${this.#linksOf(batch, row)}: ` : ""}${describeFailures(failures[row])}`;
  }

  /** Children have their parent's origin, so a child is named as in ` (parent_id 11, lines_number 2)`. */
  #linksOf(batch: Batch, row: number): string {
    const { sources, tasks } = this.#execution;
    const names = tasks.get(sources.sourceOf(batch.origins[row])!.step)?.plan.linkFields;
    if (!names) return "";
    const fields = rejectedFieldsOf(this.#planned);
    const [values] = batchToJson(batch.slice(row, row + 1), fields);
    const links = fields.flatMap(({ name }, at) => (names.includes(name) ? `${name} ${String(values[at])}` : []));
    return links.length > 0 ? ` (${links.join(", ")})` : "";
  }
}
