import type { Step } from "../../../shared/flow.ts";
import { MAIN } from "../../../shared/flow.ts";
import type { Touch } from "../../sdk/environment/touches.ts";
import type { Column, Origin, Place } from "./columns.ts";
import { find, HERE, readFrom, unique } from "./columns.ts";
import type { Dataset, Surroundings } from "./datasets.ts";
import type { Access, Catalog, Child, FlowTrace, Rows, Tracer } from "./tracer.ts";

export const NO_ROWS: Rows = { columns: [], after: [], chosenBy: [] };

/** What the steps of one flow are traced in. */
export interface Tracing extends Surroundings {
  trace: FlowTrace;
  catalog: Catalog;
  results?: Rows;
  seenAt?: number;
  child(child: Child, tracer: StepTracer): ReturnType<Tracer["child"]>;
}

/** Collects what a rule says of one step. */
export class StepTracer implements Tracer {
  readonly place: Place;
  readonly step: Step;
  readonly touch: Touch;
  readonly rows: Rows;
  readonly input: Column[];
  readonly inputs: Record<string, Column[]>;
  readonly environment: Tracing["environment"];
  readonly fill: Tracing["fill"];
  readonly catalog: Catalog;
  readonly results?: Rows;
  readonly #tracing: Tracing;
  #upstream: Access[];
  #reads: Access[] = [];
  #chosenBy: Place[];

  constructor(step: Step, inputs: Record<string, Rows>, touch: Touch, tracing: Tracing) {
    this.place = { file: tracing.trace.file, step: step.name };
    this.step = step;
    this.touch = touch;
    this.rows = inputs[MAIN] ?? NO_ROWS;
    this.input = this.rows.columns;
    this.inputs = Object.fromEntries(Object.entries(inputs).map(([port, { columns }]) => [port, columns]));
    this.environment = tracing.environment;
    this.fill = (text) => tracing.fill(text);
    this.catalog = tracing.catalog;
    this.results = tracing.results;
    this.#tracing = tracing;
    this.#upstream = unique(Object.values(inputs).flatMap(({ after }) => after));
    this.#chosenBy = unique(Object.values(inputs).flatMap(({ chosenBy }) => chosenBy));
  }

  field = (name: string, port = MAIN) => find(this.inputs[port] ?? [], name);

  read(dataset: Dataset, names: string[], doubtful: string[] = []): Column[] {
    const columns = names.map((name) => readFrom(dataset, name, this.place));
    const read = this.#reads.find((each) => each.dataset.key === dataset.key) ?? this.#note("reads", dataset, []);
    this.#reads = unique([...this.#reads, read]);
    read.columns.push(...columns);
    read.doubtful.push(...doubtful);
    return columns;
  }

  write(dataset: Dataset, columns: Column[], keys: Origin[] = []): void {
    const { after, columns: own } = this.rowsOf(columns);
    const chosenBy = this.#placed([...this.#chosenBy, ...keys.flatMap(({ steps }) => steps)]);
    Object.assign(this.#note("writes", dataset, own), { after, chosenBy });
  }

  startOver(): void {
    this.#reads = [];
  }

  choosesRows(by: Origin[]): void {
    this.#chosenBy = unique([...this.#chosenBy, this.place, ...this.#placed(by.flatMap(({ steps }) => steps))]);
  }

  takeRows({ columns, after, chosenBy }: Rows): Column[] {
    this.#upstream = unique([...this.#upstream, ...after]);
    this.#chosenBy = unique([...this.#chosenBy, ...chosenBy]);
    return columns;
  }

  leaveResult(rows: Rows): void {
    this.#tracing.trace.result = rows;
  }

  gap(reason: string): void {
    this.#tracing.trace.gaps.push({ place: this.place, reason });
  }

  child(child: Child) {
    return this.#tracing.child(child, this);
  }

  rowsOf(columns: Column[]): Rows {
    return {
      columns: columns.map((each) => (each.steps.includes(HERE) ? { ...each, steps: this.#placed(each.steps) } : each)),
      after: [...this.#upstream, ...this.#reads],
      chosenBy: this.#chosenBy,
    };
  }

  #placed(steps: Place[]): Place[] {
    return unique(steps.map((place) => (place === HERE ? this.place : place)));
  }

  #note(action: Access["action"], dataset: Dataset, columns: Column[]): Access {
    const { trace } = this.#tracing;
    const seenAt = this.touch.mark === undefined ? undefined : this.#tracing.seenAt;
    const files = dataset.kind === "file" ? this.touch.files : undefined;
    const access = {
      place: this.place,
      action,
      dataset,
      columns,
      doubtful: [],
      after: [],
      chosenBy: [],
      files,
      seenAt,
    };
    trace.accesses.push(access);
    return access;
  }
}
