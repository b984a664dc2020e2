import type { EntryVisit } from "../../../shared/job.ts";
import { rowsHandled } from "../../../shared/job.ts";
import type { StepCounts, StepMetrics } from "../../../shared/run.ts";
import type { Figures } from "../../sdk/entry.ts";

/** A loop may turn for days, so only the latest visits are kept. */
const MOST_VISITS = 2000;

const counters = [
  "read",
  "written",
  "added",
  "rejected",
  "filtered",
  "merged",
  "input",
  "output",
  "updated",
  "errors",
] as const;

const states = {
  running: "running",
  success: "finished",
  no: "finished",
  failure: "failed",
  stopped: "stopped",
  skipped: "idle",
} as const;

const countsBy = (count: (counter: keyof StepCounts) => number) =>
  Object.fromEntries(counters.map((counter) => [counter, count(counter)])) as Record<keyof StepCounts, number>;

/** A run's figures are the greatest of its steps'. */
export const figuresOf = (metrics: StepMetrics[]) =>
  countsBy((counter) => Math.max(0, ...metrics.map((copy) => copy[counter])));

export const sumOf = (one: Figures, other: Figures) =>
  countsBy((counter) => (one[counter] ?? 0) + (other[counter] ?? 0));

/** What a job's entries have done so far. */
export class Visits {
  readonly list: EntryVisit[] = [];
  readonly #latest = new Map<string, { record: EntryVisit; figures?: Figures }>();

  begin(entry: string, attempt: number, state: EntryVisit["state"] = "running"): EntryVisit {
    const record: EntryVisit = { entry, state, startedAt: Date.now(), elapsed: 0, attempt, runs: [] };
    delete this.#latest.get(entry)?.record.report;
    if (this.list.push(record) > MOST_VISITS) this.list.shift();
    this.#latest.set(entry, { record });
    return record;
  }

  end(record: EntryVisit, figures: Figures): void {
    Object.assign(record, { rows: rowsHandled(figures), files: figures.files });
    this.#latest.set(record.entry, { record, figures });
  }

  /** Each entry's latest visit. `live` gives the figures of one that is still running. */
  metrics(live: (entry: string) => Figures): StepMetrics[] {
    return [...this.#latest].map(([step, { record, figures = live(step) }]) => ({
      step,
      copy: 0,
      state: states[record.state],
      ...countsBy((counter) => figures[counter] ?? 0),
      busy: record.state === "running" ? Date.now() - record.startedAt : record.elapsed,
      inputBuffer: 0,
      outputBuffer: 0,
      blocked: 0,
      waiting: 0,
    }));
  }
}
