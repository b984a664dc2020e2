import { setMaxListeners } from "node:events";
import { describeFailure } from "../../../shared/run.ts";
import { SettingError } from "../../base/errors.ts";
import type { EntryContext } from "../../sdk/entry.ts";
import { resolveConnection } from "../databases/connections/connection-settings.ts";
import type { Database } from "../databases/connections/database.ts";
import { Session } from "../databases/sessions/session.ts";
import { tableWrite } from "../databases/sessions/table-writes.ts";
import { takeTurns } from "../databases/sessions/turns.ts";
import { StateTable } from "../state/state-table.ts";
import { chooseTables } from "./choose-tables.ts";
import { followRules } from "./column-rules.ts";
import {
  addForeignKeys,
  addIndexes,
  addKey,
  advanceIdentities,
  dropForeignKeys,
  dropOutdated,
  firstIndexes,
} from "./constraints.ts";
import { placeOf } from "./copy-state.ts";
import type { Followed } from "./follow-table.ts";
import { followTable } from "./follow-table.ts";
import type { Running } from "./lanes.ts";
import { inLanes, Lane, Lanes, openEnd } from "./lanes.ts";
import type { Planned, Surveyed } from "./plan-tables.ts";
import { hasRetypedKey, prepare, saveState, survey } from "./plan-tables.ts";
import { agrees, describeCounts, describeMismatch, notesOf, reportOf } from "./report.ts";
import type { ReplicateSettings } from "./settings.ts";
import { Snapshot } from "./snapshot.ts";
import { onWorkers } from "./spread-pieces.ts";
import type { Ends, SourceTable } from "./source-table.ts";
import { readSourceTable } from "./source-table.ts";

/** One run of Replicate. */
class Replication {
  readonly #settings: ReplicateSettings;
  readonly #context: EntryContext;
  /** Closes all the connections, which undoes whatever is not committed. */
  readonly #ended = new AbortController();
  readonly #signal: AbortSignal;
  readonly #connections: Database[] = [];
  readonly #sources: Database[] = [];
  readonly #followed = new Map<SourceTable, Followed>();
  /** The pieces whose rows are set aside already, for when they run a second time. */
  readonly #reported = new Set<string>();
  #notes: string[] = [];
  #tables: Planned[] = [];
  #ends!: Ends;
  #main!: Lane;
  #states!: StateTable;
  #snapshot!: Snapshot;

  constructor(settings: ReplicateSettings, context: EntryContext) {
    this.#settings = settings;
    this.#context = context;
    this.#signal = AbortSignal.any([context.signal, this.#ended.signal]);
    setMaxListeners(0, this.#signal);
  }

  async run(): Promise<void> {
    try {
      await this.#plan();
      await Promise.race([this.#write(), this.#whenStopped()]);
    } finally {
      this.#report();
      this.#ended.abort();
      await Promise.allSettled(this.#connections.map((database) => database.close()));
    }
  }

  #whenStopped(): Promise<never> {
    this.#signal.throwIfAborted();
    return new Promise((_, reject) => this.#signal.addEventListener("abort", () => reject(this.#signal.reason)));
  }

  async #open(end: "from" | "to"): Promise<Database> {
    const database = await openEnd(end, this.#settings, this.#context.environment, this.#signal);
    this.#connections.push(database);
    if (end === "from") this.#sources.push(database);
    return database;
  }

  #openMore(end: "from" | "to", count: number): Promise<Database[]> {
    return Promise.all(Array.from({ length: count }, () => this.#open(end)));
  }

  async #makeSchema(target: Database): Promise<void> {
    const { schema } = this.#settings;
    const { findSchema, createSchema } = target.dialect.replication!;
    if (!schema || (await target.texts(findSchema, 1, [schema])).length > 0) return;
    if (!createSchema)
      throw new SettingError("schema", `"${target.name}" has no schemas, so leave "Into the schema" empty`);
    await target.execute(createSchema(target.quoteNew(schema)));
  }

  async #plan(): Promise<void> {
    const { environment, log, signal } = this.#context;
    const settings = this.#settings;
    const [source, target] = await Promise.all([this.#open("from"), this.#open("to")]);
    const { tables: chosen, notes } = await chooseTables(source, settings);
    this.#notes = notes;
    const writes = chosen.map(({ target: table }) => tableWrite({ connection: settings.to, table }, { environment }));
    await takeTurns(writes, { log, signal });

    this.#main = new Lane(new Session(target));
    const states = (this.#states = new StateTable(target, settings.schema));
    const places = { source: await placeOf(source, environment), target: await placeOf(target, environment) };
    if (source.options.file && source.options.file === target.options.file)
      throw new SettingError("to", "The source and the target are one file. Choose another target");
    const sourceSettings = resolveConnection(settings.from, environment);
    const planning = { source, target, sourceSettings, settings, states, places, log, time: Date.now() * 1000 };
    this.#ends = planning;
    const surveyed: Surveyed[] = [];
    for (const table of chosen) surveyed.push(await survey(planning, await readSourceTable(planning, table, settings)));

    const sources = surveyed.map((each) => each.source);
    environment.touch(this.#context.name).copies = sources.map(({ description, target: to, columns }) => ({
      from: description.reference,
      to,
      columns: columns.map(({ field }) => field.name),
    }));
    const others = () => this.#openMore("from", settings.atOnce - 1);
    this.#snapshot = await Snapshot.begin(
      source,
      sources.map((each) => each.description),
      others,
      this.#signal,
    );
    log.detailed(`Took a snapshot of "${settings.from}"`);
    await this.#makeSchema(target);
    await states.create();
    // MySQL alters no column of a foreign key. They are added again at the end.
    async function unlink(): Promise<void> {
      for (const { existing } of surveyed) if (existing) await dropForeignKeys(target, { copy: existing });
    }
    if (settings.alterTable && surveyed.some(hasRetypedKey)) await unlink();
    for (const each of surveyed) this.#tables.push(await prepare(planning, each, sources, this.#snapshot, unlink));
  }

  async #write(): Promise<void> {
    const { database } = this.#main.session;
    const removes = this.#settings.deletes === "remove";
    const live = this.#tables.filter(({ isLive }) => isLive);
    await dropOutdated(database, live, removes);
    await this.#copyFirst(
      this.#tables.filter(({ isLive }) => !isLive),
      removes,
    );
    if (!(await this.#change(live))) {
      // A parent was set aside, or the source's own rows break a key. They are added again below, as far as they hold.
      for (const table of live) await dropForeignKeys(database, table);
      await this.#change(live, true);
    }
    await Promise.all(this.#connections.filter((each) => each !== database).map((each) => each.close()));
    for (const table of this.#tables) {
      if (table.before) await followRules(this.#ends, table, this.#settings.alterTable);
      await addIndexes(database, table, removes);
      await advanceIdentities(database, table);
    }
    for (const table of this.#tables) await addForeignKeys(database, table);
  }

  /** The snapshot keeps the source from clearing away old rows, or in SQLite from being written. */
  async #closeSources(): Promise<void> {
    await Promise.all(this.#sources.map((each) => each.close()));
  }

  #running(reporting = new Set<string>()): Running {
    const context = this.#context;
    return {
      snapshot: this.#snapshot,
      rangeRows: this.#settings.rangeRows,
      log: context.log,
      setAside: async (piece, batch, failures) => {
        this.#signal.throwIfAborted();
        const { table, ...work } = piece;
        const id = JSON.stringify([table.name, work]);
        if (this.#reported.has(id)) return;
        reporting.add(id);
        const rows = { label: table.name, fields: table.columns.map(({ field }) => field), batch, failures };
        if (this.#settings.badRows === "set-aside") return context.reject(rows, "set-aside");
        await context.reject({ ...rows, batch: batch.slice(0, 1), failures: failures.slice(0, 1) }, "stopped-run");
        throw new Error(`A row of ${table.name} cannot be copied: ${describeFailure(failures[0][0])}`);
      },
    };
  }

  /** Fills the copies that nobody relies on yet. Each range commits by itself, so that a later run can go on from there. */
  async #copyFirst(tables: Planned[], removes: boolean): Promise<void> {
    if (tables.length === 0) return;
    const { atOnce, rangeRows } = this.#settings;
    const main = this.#main;
    const { session } = main;
    const isAlone = session.database.dialect.locksWholeFile;
    const lanes = isAlone ? [main] : (await this.#openMore("to", atOnce)).map((each) => new Lane(new Session(each)));
    for (const lane of lanes) lane.commitsEarly = true;
    const running = this.#running();
    const pool = new Lanes(lanes);
    const here = inLanes(pool, running);
    const { environment } = this.#context;
    const run = isAlone
      ? here
      : onWorkers(here, { ...running, settings: this.#settings, environment, signal: this.#signal });
    let unread = tables.length;
    async function buildIndexes(table: Planned): Promise<void> {
      // A pooler may have too few sessions for this.
      if (isAlone || session.database.pooled) return;
      const builds = await session.use((database) => firstIndexes(database, table, removes));
      await Promise.all(builds.map((build) => pool.use((lane) => lane.session.use(build), true)));
    }
    const copyOne = async (table: Planned) => {
      const copy = await main.copyOf(table.plan);
      let building: Promise<void> | undefined;
      // The indexes are built while the rows are counted. A failure to build is thrown after that.
      const onWritten = () => void (building = buildIndexes(table)).catch(() => {});
      const followed = await followTable(table, { snapshot: this.#snapshot, run, rangeRows, copy, onWritten });
      if (--unread === 0 && tables.length === this.#tables.length) await this.#closeSources();
      await building;
      await session.use((database) => addKey(database, table));
      await this.#finish([followed], false);
    };
    if (isAlone) for (const table of tables) await copyOne(table);
    else await Promise.all(tables.map(copyOne));
    main.commitsEarly = false;
  }

  /** Changes all the copies that are in use in one transaction. False if a foreign key has made that be undone. */
  async #change(tables: Planned[], isLastTry = false): Promise<boolean> {
    if (tables.length === 0) return true;
    const { atOnce, rangeRows } = this.#settings;
    const main = this.#main;
    const { session } = main;
    const reporting = new Set<string>();
    const run = inLanes(new Lanes(Array<Lane>(atOnce).fill(main)), this.#running(reporting));
    const follow = async (table: Planned) =>
      followTable(table, { snapshot: this.#snapshot, run, rangeRows, copy: await main.copyOf(table.plan) });
    const followed = await Promise.all(tables.map(follow));
    const { checkForeignKeys } = session.database.dialect.replication!;
    const check = (database: Database) => session.attempt(() => database.execute(checkForeignKeys!));
    const checked = checkForeignKeys && (await session.change(check));
    if (checked && "failure" in checked) {
      if (isLastTry)
        throw new Error(`The changes break a foreign key that was added to the target: ${checked.failure.detail}`);
      await session.database.rollback();
      for (const id of reporting) this.#reported.add(id);
      return false;
    }
    await this.#finish(followed, true);
    return true;
  }

  /** Stores where the copies have got to, if their counts agree with the source's. */
  async #finish(all: Followed[], commits: boolean): Promise<void> {
    const { session } = this.#main;
    const wrong = all.filter((followed) => !agrees(followed));
    for (const followed of wrong) this.#followed.set(followed.table.source, followed);
    if (wrong.length > 0) throw new Error(describeMismatch(wrong[0]));
    const changes = all.map(({ table }) => ({
      what: `rows of table ${table.copy.reference} in "${this.#settings.to}"`,
    }));
    await session.use((database) =>
      database.changing(changes, async () => {
        for (const { table, doubtful } of all) await saveState(this.#states, table, { ...table.next, doubtful });
      }),
    );
    if (commits) await session.commit();
    for (const followed of all) this.#followed.set(followed.table.source, followed);
  }

  #report(): void {
    const { log, figures } = this.#context;
    const all = this.#tables.flatMap((table) => this.#followed.get(table.source) ?? []);
    if (all.length === 0) return;
    for (const note of this.#notes) log.warn(note);
    for (const followed of all) for (const line of [describeCounts(followed), ...notesOf(followed)]) log.basic(line);
    this.#context.report(reportOf(all, this.#notes));
    const sum = (name: keyof Followed["counts"]) => all.reduce((total, { counts }) => total + counts[name], 0);
    Object.assign(figures, { output: sum("inserted"), updated: sum("updated"), rejected: sum("setAside") });
  }
}

export const replicate = (settings: ReplicateSettings, context: EntryContext) =>
  new Replication(settings, context).run();
