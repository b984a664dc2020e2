import type { Flow } from "../../../shared/flow.ts";
import { counted } from "../../../shared/run-words.ts";
import { takePlannedTurns } from "../../connectors/databases/sessions/turns.ts";
import type { Progress, SourceStart } from "../../sdk/markers.ts";
import type { ParentFirst } from "../planning/parent-order.ts";
import type { FlowPlan } from "../planning/plan.ts";
import type { LoadShape } from "../planning/resumability.ts";
import { loadShapeOf, sourcesInOrder } from "../planning/resumability.ts";
import type { LoadRun, KeptRecord, Load, RecordedLoad } from "./load.ts";
import type { Sleepers } from "../steps/scheduler.ts";
import { identifyLoad } from "./identity.ts";
import { setAsideBy } from "./load.ts";
import type { OpenPlace } from "./places.ts";
import { openPlace } from "./places.ts";
import type { Found, LoadRecord } from "./records.ts";
import { latestOf, LoadSearch, rowsOf, UNFINISHED } from "./records.ts";

/** Where no step has a commit size. */
const USUAL_COMMIT_ROWS = 100_000;

/**
 * A load that commits at its sources' markers, each time with a record of how far it has come. All steps wait for each
 * commit, so the rows that a place holds are exactly those before its marker.
 */
class ResumableLoad implements Load, RecordedLoad {
  readonly #shape: LoadShape;
  readonly #places: OpenPlace[];
  readonly #run: LoadRun;
  readonly #name: string;
  #record: LoadRecord;
  /** As the run found it. */
  readonly #first: LoadRecord;
  /** After a kill between two commits: the places that made theirs, and their record. They sit out the first marker. */
  #ahead: { places: OpenPlace[]; record: LoadRecord } | undefined;
  /** Set if the load had ended: the runs that stored its records. One of them may be about to remove them. */
  readonly #endedBy: string[] | undefined;
  /** The sources in the order that they are read. */
  #turns: string[] | undefined;
  readonly #endedSources = new Set<string>();
  readonly #finished = new Set<string>();
  /** The steps that the marker has yet to pass. */
  #awaited = new Set<string>();
  readonly #sleepers: Sleepers = new Set();

  constructor(shape: LoadShape, places: OpenPlace[], run: LoadRun, fresh: LoadRecord, found?: Found) {
    this.#shape = shape;
    this.#places = places;
    this.#run = run;
    this.#name = found?.name ?? fresh.hash;
    const { markers, sources, counts, setAside, hasEnded } = found?.records.at(-1) ?? fresh;
    this.#first = this.#record = { ...fresh, markers, sources, counts, setAside, hasEnded };
    for (const [name, { router }] of run.tasks) if (Object.hasOwn(counts, name)) router.earlier = counts[name];
    if (!found) return;
    const latest = latestOf(found);
    if (hasEnded && latest.receipt === fresh.receipt) this.#endedBy = found.records.map((record) => record!.run);
    const ahead = places.filter((_, at) => (found.records[at]?.markers ?? 0) > markers);
    if (ahead.length > 0) this.#ahead = { places: ahead, record: latest };
    for (const step of ahead.flatMap(({ steps }) => steps)) run.tasks.get(step)!.router.skipsRows = true;
    const rows = counted(rowsOf(this.#record), "row");
    const message = hasEnded ? `The last run committed all ${rows}, so none is loaded now` : `Resuming after ${rows}`;
    run.options.log.write("minimal", message);
  }

  includes(step: string): boolean {
    return this.#shape.marked.has(step);
  }

  rowsBefore(step: string): number {
    const isAhead = this.#ahead?.places.some(({ steps }) => steps.includes(step));
    return (isAhead ? this.#ahead!.record : this.#first).counts[step]?.seen ?? 0;
  }

  startOf(source: string): SourceStart | undefined {
    if (!this.#shape.sources.includes(source)) return undefined;
    const { tasks, options } = this.#run;
    const sizes = [...this.#shape.writers.keys()].flatMap((step) => tasks.get(step)!.plan.commitsAtMarkers!.rows ?? []);
    const from: Progress | undefined = this.#first.sources[source];
    const until: Progress | undefined = this.#ahead?.record.sources[source];
    return {
      from,
      until: until?.rows === from?.rows && until?.isLast === from?.isLast ? undefined : until,
      anyway: Boolean(options.environment.data.start?.resume),
      commitRows: sizes.length > 0 ? Math.min(...sizes) : USUAL_COMMIT_ROWS,
    };
  }

  async awaitTurn(step: string, parentsFirst: () => Promise<ParentFirst[]>): Promise<void> {
    const { sources } = this.#shape;
    if (sources.length < 2 || !sources.includes(step)) return;
    const orders = await parentsFirst();
    const { sources: progress } = this.#ahead?.record ?? this.#first;
    // A source that is under way goes on, even if the foreign keys have changed since.
    const isBegun = (name: string) => Number(Object.hasOwn(progress, name));
    this.#turns ??= sourcesInOrder(this.#shape, orders).toSorted((one, other) => isBegun(other) - isBegun(one));
    const earlier = this.#turns.slice(0, this.#turns.indexOf(step));
    await this.#run.scheduler.until(() => earlier.every((name) => this.#endedSources.has(name)), this.#sleepers);
  }

  sourceEnded(step: string): void {
    if (!this.#shape.sources.includes(step)) return;
    if (!this.#record.sources[step]?.isLast)
      throw new Error("It gave no last marker. This is a fault in the step's code");
    this.#endedSources.add(step);
    this.#run.scheduler.wake(this.#sleepers);
  }

  async reach(source: string, progress: Progress): Promise<void> {
    if (this.#record.sources[source]?.isLast) return;
    const { tasks, scheduler } = this.#run;
    const { marked, sources } = this.#shape;
    this.#awaited = new Set([...marked].filter((step) => !sources.includes(step) && !this.#finished.has(step)));
    // A step that several sources lead to must not wait for rows from one whose turn has not come.
    for (const name of sources.filter((each) => !this.#endedSources.has(each)))
      for (const queue of tasks.get(name)!.router.queues) queue.mark();
    await scheduler.until(() => this.#awaited.size === 0, this.#sleepers);
    await this.#commit({ ...this.#record.sources, [source]: { ...progress } });
  }

  passed(step: string, hasFinished = false): void {
    if (hasFinished) this.#finished.add(step);
    if (this.#awaited.delete(step) && this.#awaited.size === 0) this.#run.scheduler.wake(this.#sleepers);
  }

  async #commit(sources: LoadRecord["sources"]): Promise<void> {
    const { tasks, fail, scheduler } = this.#run;
    const ahead = this.#ahead;
    this.#ahead = undefined;
    // Steps that only fill side inputs are left out, as each run meets all their rows.
    const setAside = { ...this.#record.setAside, ...setAsideBy(this.#shape.marked, this.#run) };
    for (const step of ahead?.places.flatMap(({ steps }) => steps) ?? []) {
      const { router } = tasks.get(step)!;
      router.skipsRows = false;
      router.earlier = ahead!.record.counts[step] ?? router.earlier;
      for (const [run, steps] of Object.entries(ahead!.record.setAside))
        if (steps[step]) setAside[run] = { ...setAside[run], [step]: steps[step] };
    }
    const hasEnded = this.#shape.sources.every((name) => sources[name]?.isLast);
    for (const [name, { router }] of hasEnded ? tasks : []) {
      try {
        router.checkLimits("finally");
      } catch (error) {
        fail(error, name);
      }
    }
    scheduler.signal.throwIfAborted();
    const counts = Object.fromEntries([...this.#shape.marked].map((step) => [step, tasks.get(step)!.router.counts]));
    this.#record = { ...this.#record, markers: this.#record.markers + 1, sources, counts, setAside, hasEnded };
    await this.#store(this.#places.filter((place) => !ahead?.places.includes(place)));
  }

  async #store(places: OpenPlace[]): Promise<void> {
    for (const place of places) {
      this.#stageRecord(place);
      await place.commit();
    }
  }

  /** Every place gets this run's name, which is what lets the run remove its record. */
  async beforeLastCommit(): Promise<void> {
    if (this.#endedBy) return;
    for (const place of this.#places) this.#stageRecord(place);
  }

  #stageRecord({ store }: OpenPlace): void {
    if (!this.#shape.goesByPositions) store.stage(UNFINISHED, this.#name, this.#record);
  }

  async committed(): Promise<KeptRecord> {
    const { tasks, options } = this.#run;
    const { commits } = options.environment;
    for (const place of this.#places) if ("file" in place.place) await place.commit();
    // Once the record has gone, running the flow again adds its rows again.
    commits.cover = { receipt: options.inJob?.receipt };
    const added = [...this.#shape.writers.keys()].flatMap((step) => tasks.get(step)!.plan.commitsAtMarkers!.adds ?? []);
    await commits.attempt(added, () => {});
    const places = this.#shape.goesByPositions ? [] : this.#places.map(({ place }) => place);
    return {
      places,
      subject: UNFINISHED,
      name: this.#name,
      runs: this.#endedBy ?? [this.#record.run],
      setAside: Object.fromEntries(Object.entries(this.#record.setAside).filter(([id]) => id !== options.owner?.id)),
      holdsUpNextRun: !this.#record.receipt,
    };
  }
}

/** Reads how far the flow's last run got. Throws if that run is unfinished, and cannot be resumed. */
export async function openResumableLoad(flow: Flow, plan: FlowPlan, run: LoadRun) {
  const { environment, inJob } = run.options;
  const shape = loadShapeOf(plan);
  const planOf = (step: string) => plan.steps.get(step)!.plan!;
  await takePlannedTurns(environment);
  const places: OpenPlace[] = [];
  for (const transaction of shape.commitOrder) {
    const steps = [...shape.writers].flatMap(([step, own]) => (own === transaction ? step : [])).sort();
    places.push(await openPlace(planOf(steps[0]).commitsAtMarkers!.place, steps, run));
  }
  const targets = [...shape.writers.keys()].map((step) => {
    const { place } = planOf(step).commitsAtMarkers!;
    return "file" in place ? "the file" : (place.table?.toLowerCase() ?? `the SQL of ${step}`);
  });
  const own = { ...(await identifyLoad(flow, shape.sources, environment)), targets };
  const found = shape.goesByPositions ? undefined : await new LoadSearch(flow, own, places, run).find();
  const { lineage } = environment.run!;
  const runs = { run: lineage.at(-1)!, outerRun: lineage[0], receipt: inJob?.receipt };
  const fresh = { ...own, ...runs, markers: 0, sources: {}, counts: {}, setAside: {}, hasEnded: false };
  environment.commits.cover = { resumes: true, receipt: inJob?.receipt };
  return new ResumableLoad(shape, places, run, fresh, found);
}
