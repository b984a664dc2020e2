import { formatCount } from "../../../shared/run-words.ts";
import { hasNoRows } from "../../connectors/databases/connections/catalog.ts";
import { sharedSession } from "../../connectors/databases/sessions/shared-sessions.ts";
import { mayBeSameTable } from "../../connectors/databases/sessions/table-writes.ts";
import type { Flow } from "../../../shared/flow.ts";
import type { TableWrite } from "../../sdk/environment/run-scope.ts";
import type { Progress } from "../../sdk/markers.ts";
import { CannotResume } from "../../sdk/markers.ts";
import type { Json } from "../../sdk/position.ts";
import type { LoadRun, SeenRows, SetAsideByRun } from "./load.ts";
import type { LoadIdentity } from "./identity.ts";
import { whyUndone } from "./identity.ts";
import type { OpenPlace } from "./places.ts";

export const UNFINISHED = "unfinished loads";

/** What each transaction of a resumable load stores with its rows. */
export type LoadRecord = LoadIdentity & {
  /** The tables, files and scripts that it writes. */
  targets: string[];
  /** The number of commits so far. */
  markers: number;
  sources: Record<string, Progress & Record<string, Json>>;
  counts: Record<string, SeenRows>;
  setAside: SetAsideByRun;
  /** Every source has given its last row. */
  hasEnded: boolean;
  /** The run that stored it, and the outermost one that this was inside. */
  run: string;
  outerRun: string;
  /** Set where a job's checkpoint was to take over from it. */
  receipt?: string;
};

/** The record of a load in each of its places, in the order that they commit. */
export interface Found {
  name: string;
  records: (LoadRecord | undefined)[];
}

export const latestOf = ({ records }: Found) => records.find((record) => record !== undefined)!;

export const rowsOf = ({ sources }: Pick<LoadRecord, "sources">) =>
  Object.values(sources).reduce((sum, { rows }) => sum + rows, 0);

/** Finds out which of the unfinished loads in some places is this flow's, and whether it can be resumed. */
export class LoadSearch {
  readonly #flow: Flow;
  readonly #own: LoadIdentity & Pick<LoadRecord, "targets">;
  readonly #places: OpenPlace[];
  readonly #run: LoadRun;

  constructor(flow: Flow, own: LoadIdentity & Pick<LoadRecord, "targets">, places: OpenPlace[], run: LoadRun) {
    this.#flow = flow;
    this.#own = own;
    this.#places = places;
    this.#run = run;
  }

  /** The load to go on with, if there is one. Throws if the user must decide. */
  async find(): Promise<Found | undefined> {
    const { environment, inJob } = this.#run.options;
    const all = await this.#sharingTargets();
    const found =
      all.find((each) => latestOf(each).hash === this.#own.hash) ?? all.find((each) => this.#isRelated(each));
    for (const other of all) if (other !== found) this.#passBy(other);
    if (!found) return undefined;
    const latest = latestOf(found);
    // A job's retry goes on with what its own first attempt loaded.
    const isOwnWork = latest.outerRun === environment.run!.lineage[0];
    const isCheckpointed = latest.hasEnded && latest.receipt !== undefined && latest.receipt !== inJob?.receipt;
    if (isCheckpointed || (environment.data.start?.fromStart && !isOwnWork)) return this.#drop(found);
    if (await this.#wasEmptied(latest)) return this.#drop(found);
    const reason = this.#whatChanged(latest) ?? (isOwnWork ? undefined : this.#whyUndone());
    if (reason && !environment.data.start?.resume) throw new CannotResume(reason);
    return this.#checked(found);
  }

  async #sharingTargets(): Promise<Found[]> {
    const stored: Map<string, Json>[] = [];
    for (const { store } of this.#places) stored.push(await store.read(UNFINISHED));
    return [...new Set(stored.flatMap((records) => [...records.keys()]))]
      .map((name) => ({ name, records: stored.map((records) => records.get(name) as LoadRecord | undefined) }))
      .filter((found) => latestOf(found).targets.some((target) => this.#own.targets.includes(target)));
  }

  /** The same flow with values that make it read other rows, such as the next day's file, is another load. */
  #isRelated(found: Found): boolean {
    const { flow, written, selections } = latestOf(found);
    const isEdited = flow === this.#own.flow && written !== this.#own.written;
    return isEdited || selections.some((selection) => this.#own.selections.includes(selection));
  }

  /** Another load's rows do not outlast the emptying of their table, and neither does its record. */
  #passBy(other: Found): void {
    const { flow, targets, hasEnded } = latestOf(other);
    const empties = ({ how, table }: TableWrite) => how === "empties" && targets.includes(table.toLowerCase());
    for (const { steps, store } of this.#places)
      if (steps.flatMap((step) => this.#tablesOf(step)).some(empties))
        return store.stage(UNFINISHED, other.name, undefined);
    if (flow !== this.#own.flow || hasEnded) return;
    this.#run.options.log.warn(
      `A run with other values stopped after ${formatCount(rowsOf(latestOf(other)))} rows. Give those values to finish it`,
    );
  }

  #tablesOf(step: string): TableWrite[] {
    return this.#run.tasks.get(step)!.plan.writes?.filter((write) => write !== "unknown") ?? [];
  }

  async #drop({ name, records }: Found): Promise<undefined> {
    for (const [at, place] of this.#places.entries()) {
      if (!records[at]) continue;
      place.store.stage(UNFINISHED, name, undefined);
      await place.commit();
    }
  }

  /** Whether the load's rows are all gone, as the job or the flow itself means them to be. Throws if only some are. */
  async #wasEmptied({ counts }: LoadRecord): Promise<boolean> {
    const { environment, inJob, log } = this.#run.options;
    const loaded = this.#places
      .flatMap(({ steps }) => steps)
      .filter((step) => counts[step]?.seen > counts[step]?.rejected);
    const emptied: TableWrite[] = [];
    for (const write of loaded.flatMap((step) => this.#tablesOf(step)))
      if (write.how !== "changes" && (await isEmpty(write))) emptied.push(write);
    if (emptied.length === 0) return false;
    const isMeant = ({ how, table }: TableWrite) =>
      how === "empties" || inJob?.removedFrom.some((each) => mayBeSameTable(each, table));
    if (emptied.length === loaded.length && emptied.every(isMeant)) {
      log.basic(`Starting from the first row, as the table ${emptied[0].table} has been emptied since the last run`);
      return true;
    }
    if (environment.data.start?.resume) return false;
    throw new CannotResume(`the table ${emptied[0].table} is empty, though rows were committed to it`);
  }

  #whatChanged({ written, hash }: LoadRecord): string | undefined {
    if (hash === this.#own.hash) return undefined;
    return written === this.#own.written ? "a variable or connection of the flow has changed" : "the flow has changed";
  }

  #whyUndone(): string | undefined {
    const { environment, inJob } = this.#run.options;
    return whyUndone(inJob?.removedFrom ?? [], this.#flow, environment);
  }

  /** Places commit, and are cleared, in their order. So the first ones may be a commit ahead, or have no record left. */
  #checked({ name, records }: Found): Found {
    const latest = latestOf({ name, records });
    const first = records.indexOf(latest);
    const filled = records.map((record, at) => (at < first && latest.hasEnded ? latest : record));
    const markers = filled.map((record) => record?.markers ?? 0);
    const isInOrder = markers.every((count, at) => count >= latest.markers - 1 && count <= (markers[at - 1] ?? count));
    if (isInOrder) return { name, records: filled };
    const lacking = this.#places[markers.indexOf(Math.min(...markers))].store.place;
    throw new CannotResume(`${lacking} has not got as far as the load's other outputs`, { mayGoOn: false });
  }
}

/** A missing table is empty. Those that rows name are not known. */
async function isEmpty({ connection, environment, table }: TableWrite): Promise<boolean> {
  if (table.endsWith("*")) return false;
  return (await sharedSession(connection, environment)).use((database) => hasNoRows(database, table));
}
