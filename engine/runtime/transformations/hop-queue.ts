import type { Batch } from "../../data/batch.ts";
import { BatchStore } from "../../data/batch-store.ts";
import type { Link } from "../planning/graph.ts";
import type { MemoryBudget } from "../../data/memory.ts";
import type { Scheduler, Sleepers } from "../steps/scheduler.ts";

const CAPACITY = 3;

export interface Queued {
  batch: Batch;
  /** Set if threads have already run the next step's `prepare` on it: those columns start at this position. */
  preparedFrom?: number;
}

/** The batches in one hop. A full hop holds up its step, unless that would hold up the whole run: then it spills. */
export class HopQueue {
  readonly link: Link;
  /** Whether the next step is itself held up, so that making room in this hop would not help. */
  readerIsBlocked = () => false;
  abandoned = false;
  readonly #scheduler: Scheduler;
  readonly #batches: Batch[] = [];
  readonly #overflow: BatchStore;
  /** For each batch, also those in the overflow. */
  readonly #preparedFrom: (number | undefined)[] = [];
  readonly #sleepers: Sleepers = new Set();
  #unbounded = false;
  #ended = false;
  /** A marker follows the batches. None comes after it until it has been taken, as its source waits for the commit. */
  #marked = false;

  constructor(link: Link, scheduler: Scheduler, memory: MemoryBudget) {
    this.link = link;
    this.#scheduler = scheduler;
    // A quarter, so that rows which merely wait cannot starve a sort or join of memory.
    this.#overflow = new BatchStore(memory.account(memory.limit / 4));
  }

  get rows(): number {
    return this.#batches.reduce((rows, batch) => rows + batch.length, this.#overflow.rows);
  }

  get isEmpty(): boolean {
    return this.#batches.length === 0 && this.#overflow.length === 0;
  }

  get #isFull(): boolean {
    return this.#batches.length >= CAPACITY || this.#overflow.length > 0;
  }

  async push(batch: Batch, preparedFrom?: number): Promise<void> {
    const giveWay = () => {
      if (this.readerIsBlocked()) return false;
      this.#unbounded = true;
      this.#scheduler.wake(this.#sleepers);
      return true;
    };
    await this.#scheduler.until(() => !this.#isFull || this.#unbounded, this.#sleepers, giveWay);
    if (this.abandoned) return;
    if (this.#isFull) this.#overflow.push(batch);
    else this.#batches.push(batch);
    this.#preparedFrom.push(preparedFrom);
    this.#scheduler.wake(this.#sleepers);
  }

  /** The next batch, or undefined at a marker or the end. */
  async shift(): Promise<Queued | undefined> {
    await this.#scheduler.until(() => !this.isEmpty || this.#ended || this.#marked, this.#sleepers);
    this.#unbounded = false;
    const batch = this.#batches.shift() ?? this.#overflow.shift();
    this.#scheduler.wake(this.#sleepers);
    return batch && { batch, preparedFrom: this.#preparedFrom.shift() };
  }

  mark(): void {
    this.#marked = true;
    this.#scheduler.wake(this.#sleepers);
  }

  /** Whether it was a marker that `shift` came to. */
  takeMarker(): boolean {
    const wasMarked = this.#marked;
    this.#marked = false;
    return wasMarked;
  }

  end(): void {
    this.#ended = true;
    this.#scheduler.wake(this.#sleepers);
  }

  /** The next step wants no more rows. */
  abandon(): void {
    this.abandoned = true;
    this.#batches.length = 0;
    this.#overflow.clear();
    this.end();
  }
}
