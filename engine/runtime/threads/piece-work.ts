import { REJECTED } from "../../../shared/flow.ts";
import type { LogLine } from "../../../shared/run.ts";
import type { Batch } from "../../data/batch.ts";
import { fixesOf, messageOf } from "../../base/errors.ts";
import type { Origins } from "../planning/error-hop.ts";
import { errorHopRows, sentOn } from "../planning/error-hop.ts";
import type { Product, StepCopy } from "../steps/step-copy.ts";
import type { RowCounts } from "../steps/row-counts.ts";
import { emptyRowCounts } from "../steps/row-counts.ts";
import type { PieceClaims } from "./piece-claims.ts";
import type { PieceEvent, PieceResult, ThreadStep } from "./protocol.ts";

export interface OpenStep extends Pick<ThreadStep, "step" | "routes" | "keepsRows"> {
  copy: StepCopy;
}

/** One thread's share of a region: it takes pieces through the steps, and notes what happens for the main thread. */
export class PieceWork {
  readonly #steps: Map<string, OpenStep & { rowCounts: RowCounts }>;
  readonly #first: OpenStep;
  readonly #origins: Origins;
  #events: PieceEvent<Batch>[] = [];
  #working: OpenStep;

  /** The source comes first. */
  constructor(steps: OpenStep[], origins: Origins) {
    this.#origins = origins;
    this.#steps = new Map(steps.map((each) => [each.step.name, { ...each, rowCounts: emptyRowCounts() }]));
    this.#first = this.#working = steps[0];
  }

  readonly log = (line: LogLine): void => void this.#events.push({ kind: "log", line });

  read(index: number, claims: PieceClaims): Promise<PieceResult<Batch>> {
    const { copy, step } = this.#first;
    const handoff = claims.handoff(index, (milliseconds) => copy.busy.add(-milliseconds));
    return this.#noting(index, () =>
      this.#follow(
        step.name,
        copy.call((runner) => runner.pieces!.read(index, handoff)),
      ).catch((error: unknown) => {
        claims.giveUpAfter(index);
        throw error;
      }),
    );
  }

  /** Runs only the step's `prepare`, for a task that has one step and no source. */
  prepare(batch: Batch): Promise<PieceResult<Batch>> {
    return this.#noting(0, () => this.#prepare(this.#first.step.name, batch, ""));
  }

  /** The time and counts of the work are taken off the copies: the main thread adds them when the piece's turn comes. */
  async #noting(index: number, work: () => void | Promise<void>): Promise<PieceResult<Batch>> {
    const steps = [...this.#steps.values()];
    const before = steps.map(({ copy }) => ({ busy: copy.busy.elapsed, counted: copy.counted }));
    for (const each of steps) {
      each.rowCounts = emptyRowCounts();
      each.copy.counted = {};
    }
    const events = (this.#events = []);
    try {
      await work();
    } catch (error) {
      this.#events.push({
        kind: "error",
        step: this.#working.step.name,
        message: messageOf(error),
        fixes: fixesOf(error),
      });
    }
    const done = steps.map(({ copy, rowCounts }, at) => {
      const busy = copy.busy.elapsed - before[at].busy;
      const { counted } = copy;
      copy.busy.add(-busy);
      copy.counted = before[at].counted;
      return { rowCounts, busy, counted };
    });
    return { index, events, work: done };
  }

  #prepare(step: string, input: Batch, from: string): void {
    const { copy, rowCounts, keepsRows } = this.#steps.get(step)!;
    const { batch, rejections } = copy.prepare(input);
    for (const rejection of rejections) this.#events.push({ kind: "rejected", step, rejection });
    // The step counts the rows that reach it.
    rowCounts.read += input.length - batch.length;
    const kept = [...Array(batch.width).keys()].slice(keepsRows ? 0 : input.width);
    if (batch.length > 0) this.#events.push({ kind: "prepared", step, from, rows: batch.with(kept) });
  }

  /** Takes what a step gave through all the steps of the region after it. */
  async #follow(step: string, products: AsyncIterable<Product>): Promise<void> {
    const current = (this.#working = this.#steps.get(step)!);
    for await (const product of products) {
      if ("marker" in product) {
        this.#events.push({ kind: "marker", step, marker: product.marker });
        continue;
      }
      if ("rejection" in product) {
        const { rejection } = product;
        const isSent = REJECTED in current.routes!;
        this.#events.push({ kind: "rejected", step, rejection, isSent });
        if (isSent)
          await this.#send(
            current,
            REJECTED,
            errorHopRows(sentOn(rejection, current.copy.plan), current.step, this.#origins),
          );
        continue;
      }
      for (const [port, rows] of product.outputs) {
        current.rowCounts[current.routes![port].written ? "written" : "unwanted"] += rows.length;
        await this.#send(current, port, rows);
      }
    }
  }

  async #send(from: OpenStep, port: string, rows: Batch): Promise<void> {
    const route = from.routes![port];
    const step = from.step.name;
    if (route.send) this.#events.push({ kind: "rows", step, port, rows });
    for (const name of route.next) {
      const next = (this.#working = this.#steps.get(name)!);
      if (next.routes) {
        next.rowCounts.read += rows.length;
        await this.#follow(name, next.copy.answer(rows));
      } else this.#prepare(name, rows, step);
    }
    this.#working = from;
  }
}
