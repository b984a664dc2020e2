import { basename, join } from "node:path";
import type { Drawing, FoundRun } from "../../../../shared/api/board.ts";
import type { RetriedRows } from "../../../../shared/api/runs.ts";
import type { RejectAdvice } from "../../../../shared/rejects.ts";
import type { RunRecord } from "../../../../shared/run-record.ts";
import type { Caller } from "../../../../shared/server-api.ts";
import { hasEnded, mayActAs } from "../../../../shared/server-api.ts";
import { copiesFolder } from "../../../base/shared-state.ts";
import { isWithin, pathWithin } from "../../../base/system/paths.ts";
import { rootRun } from "../../../storage/history/folder.ts";
import { runStore } from "../../../storage/history/store.ts";
import { versionOf } from "../../../storage/repositories/repository.ts";
import type { StoredRun } from "../../../storage/server/store.ts";
import type { ServiceWork } from "../../host/processes.ts";
import { Processes } from "../../host/processes.ts";
import type { BoardService } from "../../host/services/board.ts";
import type { Core } from "../core.ts";
import { Refusal } from "../refusal.ts";
import { shownParameters, viewOf } from "../runs/runs.ts";
import { viewerRecord } from "./viewer-record.ts";

const KEPT_DRAWINGS = 100;
const MOST_WORK_MILLISECONDS = 60_000;

/** What the board shows of one run, and of the runs below it. */
export class RunViews {
  readonly #core: Core;
  readonly #processes = new Processes();
  readonly #drawings = new Map<string, Promise<Drawing>>();
  /** Drawings do not wait for advice, which may take long. */
  readonly #turns = { draw: Promise.resolve(), advise: Promise.resolve() };

  constructor(core: Core) {
    this.#core = core;
  }

  /** One that is going here counts as begun once the history has its flow. */
  async find(id: string, caller: Caller): Promise<FoundRun> {
    const stored = await this.demandOwn(id);
    const run = viewOf(stored, caller);
    const mayResume =
      id === rootRun(id) && hasEnded(run) && run.status !== "success" && mayActAs(caller.role, "operator");
    const obstacle = mayResume ? await this.#core.runs.obstacleToResume(stored) : {};
    const kept = await runStore.readIfKept(id);
    return { run, ...obstacle, record: kept && this.shown(this.#core.runner.record(id) ?? kept, caller) };
  }

  async read(id: string): Promise<RunRecord> {
    return this.#core.runner.record(id) ?? runStore.read(id);
  }

  shown(record: RunRecord, { role }: Caller): RunRecord {
    const placed = { ...record, file: this.#pathOf(record) };
    return mayActAs(role, "operator") ? placed : viewerRecord(placed);
  }

  async ofFlow(flow: string, limit: number): Promise<RunRecord[]> {
    const runs = await this.#core.runs.list({ flow, limit });
    const records = await Promise.all(runs.map(({ id }) => runStore.readIfKept(id)));
    return records.filter((record) => record !== undefined);
  }

  async drawing(id: string): Promise<Drawing> {
    const record = await this.read(id);
    const document = { file: this.#fileOf(record), flow: await runStore.flowOf(id) };
    const key = versionOf(JSON.stringify(document));
    if (!this.#drawings.has(key)) {
      if (this.#drawings.size >= KEPT_DRAWINGS) this.#drawings.clear();
      const drawing = this.#apart("draw", async (service) => service.draw(await this.#version(), document));
      this.#drawings.set(key, drawing);
      drawing.catch(() => this.#drawings.delete(key));
    }
    return this.#drawings.get(key)!;
  }

  /** It goes by the flow as the project has it now, as a retry would. */
  async advice(run: string, cause: number): Promise<RejectAdvice> {
    const record = await this.read(run);
    await this.#core.runs.flow(this.#pathOf(record));
    // A store that is not on this machine brings the rows here, where the other process finds them.
    await runStore.rejectedRows(run);
    const asked = {
      run: record.id,
      copies: copiesFolder(),
      cause,
      file: this.#fileOf(record),
      inputs: { environment: record.values?.environment },
    };
    return this.#apart("advise", async (service) => service.advise(await this.#version(), this.#core.secrets(), asked));
  }

  async queueRetry(retry: RetriedRows, user: string): Promise<string> {
    const record = await this.read(retry.run);
    const { inputs: first } = await this.demandOwn(retry.run);
    const isChild = retry.run !== rootRun(retry.run);
    const retriedParameters = isChild ? undefined : (first.retriedParameters ?? shownParameters(first));
    const inputs = { retry, retriedParameters, environment: record.values?.environment };
    return this.#core.runs.request(this.#pathOf(record), inputs, { startedBy: "request", user });
  }

  /** The machine's history may also hold the runs of other projects, and of the designer. */
  async demandOwn(id: string): Promise<StoredRun> {
    if (!/^[\w-]+(\.\d+)*$/.test(id)) throw new Refusal(404, `There is no run "${id.slice(0, 100)}"`);
    return this.#core.runs.read(rootRun(id));
  }

  close(): void {
    this.#processes.close();
  }

  /** A worker may have had the project in another folder. */
  #pathOf({ file }: RunRecord): string {
    const { root } = this.#core.project.repository;
    if (isWithin(root, file)) return pathWithin(root, file);
    const parts = file.split(/[\\/]/);
    const endings = parts.map((_, start) => parts.slice(start).join("/"));
    return endings.find((path) => this.#core.project.has(path)) ?? basename(file);
  }

  #fileOf(record: RunRecord): string {
    return join(this.#core.project.repository.root, this.#pathOf(record));
  }

  #version() {
    return this.#core.versions.pin(this.#core.project.version);
  }

  /** One process at a time for each kind of work, however many people are looking. */
  #apart<Result>(kind: "draw" | "advise", work: ServiceWork<BoardService, Result>): Promise<Result> {
    const done = this.#turns[kind].then(() =>
      this.#processes.once<BoardService, Result>("board", (service, kill) => {
        const timer = setTimeout(kill, MOST_WORK_MILLISECONDS);
        return work(service, kill).finally(() => clearTimeout(timer));
      }),
    );
    this.#turns[kind] = done.then(
      () => {},
      () => {},
    );
    return done;
  }
}
