import { join } from "node:path";
import type { FoundRun } from "../../../../shared/api/board.ts";
import type { Caller, RunFilter, ServerRun } from "../../../../shared/server-api.ts";
import { hasEnded, mayActAs } from "../../../../shared/server-api.ts";
import { fillVariables } from "../../../../shared/variables.ts";
import { messageOf } from "../../../base/errors.ts";
import { storableInputs } from "../../../sdk/environment/stored-inputs.ts";
import { newRunId } from "../../../storage/history/folder.ts";
import { runStore } from "../../../storage/history/store.ts";
import type { SqlValue } from "../../../storage/server/sql.ts";
import type { ServerStore, StoredInputs, StoredRun } from "../../../storage/server/store.ts";
import { checkEnvironment, plainPath } from "../../schedules/check.ts";
import type { ServedFlow, ServedProject } from "../project/served-project.ts";
import { problemWith } from "../project/served-project.ts";
import { Refusal } from "../refusal.ts";
import { renewLapsedVersions } from "./lapsed-versions.ts";
import { followMovedFlows } from "./moved-flows.ts";
import { fromCaller, fromSender } from "./outside-inputs.ts";
import type { RunQueue } from "./queue.ts";
import type { Runner } from "./runner.ts";

const MOST_QUEUED = 10_000;

/** Asking for `settled` too lets the database use the index of the few runs that are not. */
export const ACTIVE = "settled = 0 AND status IN ('queued', 'running')";

const resumeKey = (run: string) => `resume ${run}`;

export type Origin = Pick<StoredRun, "startedBy" | "user" | "schedule" | "scheduledAt" | "requestKey">;

/** A schedule's have its own variables filled in, and no others, which may be secrets. */
export function shownParameters({ parameters = {}, variables, hasVariables }: StoredInputs): Record<string, string> {
  const filled = (value: string) => (hasVariables ? fillVariables(value, (name) => variables?.[name]) : value);
  return Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, filled(value)]));
}

export const HIDDEN_CAUSE = "The cause may quote a row, so only an operator can read it";

/** An error may quote a row's values, which are not for viewers. */
export function viewOf({ inputs, findings, error, ...run }: StoredRun, { role }: Caller): ServerRun {
  return {
    ...run,
    parameters: inputs.retriedParameters ?? shownParameters(inputs),
    environment: findings?.environment ?? inputs.environment,
    error: error && !mayActAs(role, "operator") ? { step: error.step, message: HIDDEN_CAUSE } : error,
  };
}

/** Takes runs in, and hands each to the queue when its turn has come. */
export class Runs {
  readonly #store: ServerStore;
  readonly #project: ServedProject;
  readonly #queue: RunQueue;
  readonly #runner: Runner;
  /** The version of the project whose moves the runs have followed. */
  #followed = "";
  /** Told when a run has been added, or has ended here. */
  onChange = () => {};

  constructor(store: ServerStore, project: ServedProject, queue: RunQueue, runner: Runner) {
    this.#store = store;
    this.#project = project;
    this.#queue = queue;
    this.#runner = runner;
  }

  async read(id: string): Promise<StoredRun> {
    const run = await this.#store.runs.first("WHERE id = ? OR attempt = ?", id, id);
    if (!run) throw new Refusal(404, `There is no run "${id.slice(0, 100)}"`);
    return run;
  }

  /** The newest first. */
  list({ flow, schedule, status, since, before, limit }: RunFilter): Promise<StoredRun[]> {
    const all = { "flow =": flow, "schedule =": schedule, "status =": status, "queued_at >=": since, "id <": before };
    const given = Object.entries(all).filter((pair) => pair[1] !== undefined) as [string, SqlValue][];
    const where = given.length > 0 ? `WHERE ${given.map(([test]) => `${test} ?`).join(" AND ")}` : "";
    return this.#store.runs.select(`${where} ORDER BY id DESC LIMIT ?`, ...given.map(([, value]) => value), limit);
  }

  /** One of the project's flows, as it is on the disk now. */
  async flow(given: string): Promise<ServedFlow> {
    await this.#project.refresh();
    const path = plainPath(given);
    if (!this.#project.has(path)) throw new Refusal(404, `The project has no flow ${path}`);
    return this.#project.flow(path);
  }

  /** Queues a run that a caller has asked for, and gives its id. One of a flow that does not open fails, and says why. */
  async request(path: string, given: StoredInputs, origin: Origin, check?: () => Promise<void>): Promise<string> {
    const { sql, runs } = this.#store;
    const flow = await this.flow(path);
    const { inputs, passwords } = this.#checked(flow, given);
    const run = { ...newRun(flow, inputs, origin), held: false, version: this.#project.version };
    const id = await sql.transaction(async () => {
      const earlier = origin.requestKey && (await runs.first("WHERE request_key = ?", origin.requestKey));
      if (earlier && (earlier.flow !== run.flow || JSON.stringify(earlier.inputs) !== JSON.stringify(inputs)))
        throw new Refusal(409, `That key was used for another request, which started run ${earlier.id}`);
      if (earlier) return earlier.id;
      await check?.();
      await this.demandRoom(1);
      run.held = !!flow.runsAlone && (await runs.first(`WHERE ${ACTIVE} AND flow = ?`, run.flow)) !== undefined;
      await this.#insert(run);
      return run.id;
    });
    if (id !== run.id) return id;
    if (inputs.withheld) this.#runner.passwords.set(id, passwords);
    if (run.held) this.onChange();
    else await this.#queue.add(id);
    return id;
  }

  /** Adds a schedule's run, which `release` lets go. Call it in the transaction that notes why. With a `refusal` it fails at once. */
  async hold(path: string, inputs: StoredInputs, origin: Origin, refusal?: string): Promise<string> {
    const flow = await this.#project.flow(plainPath(path));
    const { fromOutside, problem } = fromSender(flow, inputs, this.#project.repository.root);
    const run = newRun(flow, { ...inputs, fromOutside }, origin);
    const message = refusal ?? problem ?? (flow.problem ? undefined : problemWith(flow, inputs.parameters ?? {}));
    await this.#insert(
      message ? { ...run, status: "failure", held: false, endedAt: run.queuedAt, error: { message } } : run,
    );
    this.onChange();
    return run.id;
  }

  /** How many more runs the queue takes. */
  async room(): Promise<number> {
    return MOST_QUEUED - (await this.#store.runs.count("WHERE status = 'queued'"));
  }

  async demandRoom(count: number): Promise<void> {
    if (count > (await this.room()))
      throw new Refusal(429, `The queue holds at most ${MOST_QUEUED} runs. Try again later`);
  }

  /** Lets go the held runs that have nothing to wait for. A backfill gives way to all others. */
  async release(): Promise<void> {
    const { sql, runs } = this.#store;
    const version = await this.#follow();
    if (!(await runs.first("WHERE settled = 0 AND held = 1"))) return;
    const released = await sql.transaction(async () => {
      // The flows may have moved again, or a schedule's run have been added for the newer version.
      if (version !== this.#project.version) return [];
      const order = "held, CASE started_by WHEN 'backfill' THEN 1 ELSE 0 END, id";
      const taken = new Set<string>();
      const ids: string[] = [];
      for (const run of await runs.select(`WHERE ${ACTIVE} ORDER BY ${order}`)) {
        const { takes, waitsFor } = await this.#turnsOf(run);
        if (run.held && !waitsFor.some((turn) => taken.has(turn))) ids.push(run.id);
        for (const turn of takes) taken.add(turn);
      }
      for (const id of ids) await runs.update({ held: false, version }, "WHERE id = ?", id);
      return ids;
    });
    for (const id of released) await this.#queue.add(id);
  }

  /** Brings the runs in line with the project's version, and gives that. */
  async #follow(): Promise<string> {
    const { version } = this.#project;
    if (version === this.#followed) return version;
    await followMovedFlows(this.#store, this.#project);
    await renewLapsedVersions(this.#store, this.#project.versions, version, this.#queue.isLocal);
    this.#followed = version;
    return version;
  }

  /** A server may have died between storing a run and queueing it. */
  async requeue(): Promise<void> {
    await this.#follow();
    const queued = await this.#store.sql.all("SELECT id FROM runs WHERE status = 'queued' AND held = 0 ORDER BY id");
    for (const { id } of queued) await this.#queue.add(id as string);
  }

  /** A run that is going has a few seconds to roll back, and ends after this has returned. */
  async stop(given: string): Promise<void> {
    const { runs } = this.#store;
    const { id, ...run } = await this.read(given);
    if (hasEnded(run)) return;
    const stopped = { status: "stopped", held: false, endedAt: Date.now() } as const;
    if (await runs.update(stopped, "WHERE id = ? AND status = 'queued'", id)) this.#runner.passwords.delete(id);
    await runs.update({ stopping: true }, "WHERE id = ?", id);
    this.#runner.stop(id);
    this.onChange();
  }

  /** Runs again, with the same values, what did not succeed. It goes on from its checkpoint if it has one. */
  async resume(
    given: string,
    { fromStart, checked }: { fromStart?: boolean; checked?: boolean },
    user: string,
  ): Promise<string> {
    await this.#project.refresh();
    await followMovedFlows(this.#store, this.#project);
    const earlier = await this.read(given);
    const { id, flow, schedule, scheduledAt, inputs } = earlier;
    await this.#demandResumable(earlier);
    // A job guards its own commits when it runs again.
    if (earlier.kind !== "job" && earlier.findings?.committed === "unknown" && !checked)
      throw new Refusal(
        409,
        `It is unknown whether run ${id} committed its rows. If they are not in the target, resume it with "checked": true`,
      );
    // A second click must not load the rows a second time.
    const origin = { startedBy: "request", user, schedule, scheduledAt, requestKey: resumeKey(id) } as const;
    const check = () => this.#demandUnfinished(earlier);
    if (schedule === undefined) return this.request(flow, { ...inputs, fromStart }, origin, check);
    return this.#store.sql.transaction(async () => {
      const resumed = await this.#store.runs.first("WHERE request_key = ?", origin.requestKey);
      if (resumed) return resumed.id;
      await check();
      return this.hold(flow, { ...inputs, fromStart }, origin);
    });
  }

  /** What `resume` would do in place of starting a run: give the one that has resumed it already, or refuse. */
  async obstacleToResume(run: StoredRun): Promise<Pick<FoundRun, "resumedBy" | "whyNoResume">> {
    const resumed = await this.#store.runs.first("WHERE request_key = ?", resumeKey(run.id));
    if (resumed) return { resumedBy: resumed.id };
    try {
      await this.#demandResumable(run);
      await this.#demandUnfinished(run);
      return {};
    } catch (error) {
      if (error instanceof Refusal) return { whyNoResume: error.message };
      throw error;
    }
  }

  async #demandResumable(run: StoredRun): Promise<void> {
    const { flow, status, inputs } = run;
    if (!hasEnded(run) || status === "success")
      throw new Refusal(409, "Only a run that failed, or was stopped or killed, can be resumed");
    if (inputs.withheld)
      throw new Refusal(409, `${inputs.withheld.join(", ")} was a password and was not stored. Start a new run`);
    this.#demandDeclared(await this.flow(flow), inputs);
  }

  /** Another run with the same values uses up the checkpoint, so resuming after it would load every row again. */
  async #demandUnfinished(run: StoredRun): Promise<void> {
    if (run.inputs.retry) return;
    const values = await this.valuesOf(run);
    const since = `WHERE flow = ? AND ((${ACTIVE}) OR (status = 'success' AND ended_at >= ?)) ORDER BY id`;
    for (const other of await this.#store.runs.select(since, run.flow, run.endedAt ?? run.queuedAt)) {
      if (other.inputs.retry || standApart(run, other) || (await this.valuesOf(other)) !== values) continue;
      const state = hasEnded(other) ? "has succeeded since" : `is ${other.status}`;
      throw new Refusal(
        409,
        `Run ${other.id} has the same values and ${state}, so resuming this one could load its rows twice. To run the flow again, start a new run or a backfill`,
      );
    }
    // The designer and the command line may share the server's checkpoints.
    if (!this.#queue.isLocal) return;
    const first = (await runStore.readIfKept(run.id))?.resumedFrom ?? run.id;
    const history = await runStore.list(join(this.#project.repository.root, run.flow));
    const finisher = history.find(({ state, resumedFrom }) => state === "success" && resumedFrom === first);
    if (finisher)
      throw new Refusal(409, `Run ${finisher.id} went on from this run's checkpoint, and has finished its work`);
  }

  /** The full runs of a schedule and of its flow, the oldest first, but for those of a file that arrived. */
  async withValues(flow: string, schedule: string): Promise<(StoredRun & { values: string })[]> {
    const all = await this.#store.runs.select("WHERE flow = ? OR schedule = ? ORDER BY id", flow, schedule);
    const full = all.filter(({ inputs }) => !inputs.retry && inputs.variables?.ARRIVED_FILE === undefined);
    return Promise.all(
      full.map(async (run) => ({ ...run, values: run.flow === flow ? await this.valuesOf(run) : "" })),
    );
  }

  /** Equal for runs of one flow with the same parameters and environment. */
  async valuesOf({ flow, inputs }: Pick<StoredRun, "flow" | "inputs">): Promise<string> {
    const { parameters } = await this.#project.flow(flow);
    const { environment = this.#project.settings.environment } = inputs;
    const values = Object.entries(parameters).map(([name, each]) =>
      fillVariables(inputs.parameters?.[name] ?? each.default ?? "", (variable) => inputs.variables?.[variable]),
    );
    return JSON.stringify([flow, values, environment]);
  }

  /**
   * A schedule's run waits for its earlier ones, and for runs of its flow that were started by hand. A job waits for a run
   * with the same values, where it would otherwise fail.
   */
  async #turnsOf(run: StoredRun): Promise<{ takes: string[]; waitsFor: string[] }> {
    const { flow, schedule } = run;
    const same = (await this.#project.flow(flow)).runsAlone ? [await this.valuesOf(run)] : [];
    if (schedule === undefined) return { takes: [`by hand ${flow}`, ...same], waitsFor: same };
    const takes = [`schedule ${schedule}`, ...same];
    const mayOverlap = this.#project.settings.schedules?.[schedule]?.overlap === "allow";
    return { takes, waitsFor: mayOverlap ? same : [`by hand ${flow}`, ...takes] };
  }

  async #insert(run: StoredRun): Promise<void> {
    if (!(await this.#store.runs.insert(run))) throw new Error(`There is already a run ${run.id}`);
  }

  #demandDeclared(flow: ServedFlow, { parameters = {}, environment }: StoredInputs): void {
    try {
      const problem = flow.problem ? undefined : problemWith(flow, parameters);
      if (problem) throw new Error(problem);
      checkEnvironment(environment, this.#project.settings);
    } catch (error) {
      throw new Refusal(400, messageOf(error));
    }
  }

  #checked(flow: ServedFlow, given: StoredInputs) {
    const { parameters: all = {} } = given;
    this.#demandDeclared(flow, given);
    const { fromOutside, problem } = fromCaller(flow, all);
    if (problem) throw new Refusal(400, problem);
    const { parameters = {} } = storableInputs(given, flow.passwords);
    const withheld = Object.keys(all).filter((name) => !Object.hasOwn(parameters, name));
    if (withheld.length > 0 && !this.#queue.isLocal)
      throw new Refusal(400, `${withheld[0]} is a password, which never enters the queue. Give it to the workers`);
    const inputs: StoredInputs = { ...given, parameters, fromOutside, ...(withheld.length > 0 && { withheld }) };
    return { inputs, passwords: Object.fromEntries(withheld.map((name) => [name, all[name]])) };
  }
}

/** A flow may read its file or time from the schedule's variables. A job's times share a checkpoint all the same. */
function standApart(one: StoredRun, other: StoredRun): boolean {
  const differ = (name: string) => {
    const [first, second] = [one, other].map(({ inputs }) => inputs.variables?.[name]);
    return first !== undefined && second !== undefined && first !== second;
  };
  return differ("ARRIVED_FILE") || (one.kind !== "job" && !one.inputs.hasVariables && differ("SCHEDULED_TIME"));
}

const newRun = ({ id, flow, name, kind }: ServedFlow, inputs: StoredInputs, origin: Origin): StoredRun => ({
  id: newRunId(id),
  flow,
  name,
  kind,
  status: "queued",
  ...origin,
  inputs,
  queuedAt: Date.now(),
  rows: 0,
  rejected: 0,
  late: false,
  held: true,
  stopping: false,
  settled: false,
});
