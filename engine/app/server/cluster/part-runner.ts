import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import type { PartEnd } from "../../../base/threads/parts.ts";
import type { ServiceProcess } from "../../host/processes.ts";
import { Processes } from "../../host/processes.ts";
import type { PartService, PartWorker } from "../../host/services/part.ts";
import type { Say } from "../chore.ts";
import { patiently } from "../chore.ts";
import type { Runner } from "../runs/runner.ts";
import type { PartExchange, PartJob } from "./part-exchange.ts";
import type { ClusterStore } from "../copies/run-copies.ts";
import { RunCopies } from "../copies/run-copies.ts";

/** Starting a process costs as much as many small parts, so one that is free waits this long for its run's next. */
const SPARE_MILLISECONDS = 3000;

interface PartProcess {
  process: ServiceProcess<PartService>;
  /** Filled in for each part. */
  worker: Partial<PartWorker>;
  /** Told if it ends. */
  onEnd?(reason: string): void;
}

/** The runs that the steps of a part start, which are kept with the run that the part belongs to. */
class InnerRuns extends RunCopies {
  keep(run: string): Promise<void> {
    return this.inTurn(async () => {
      const changes = this.mirror.changes(run, this.pathsIn(`runs/${run}`));
      if (changes.length > 0) await this.mirror.push(changes, () => false);
    });
  }
}

interface Options {
  store: ClusterStore;
  exchange: PartExchange;
  runner: Runner;
  folder: string;
  threads?: number;
  say: Say;
}

/** Does parts of runs, each in a process that no other run has used. */
export class PartRunner {
  readonly #options: Options;
  readonly #processes = new Processes();
  readonly #spare = new Map<PartProcess, { run: string; timer: NodeJS.Timeout }>();
  /** It has done no part yet. */
  #warm: PartProcess | undefined;
  #going = 0;
  #isClosed = false;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Starts a process ahead of the next run's first part, but never while that would take a core from a part. */
  warmUp(): void {
    if (this.#warm || this.#isClosed || this.#going + this.#spare.size > 0) return;
    this.#warm = this.#start();
    this.#warm.onEnd = () => (this.#warm = undefined);
  }

  /** Resolves when the part has ended, however it has. */
  async perform(part: string, job: PartJob): Promise<void> {
    const { store, exchange, runner, threads, say } = this.#options;
    const folder = join(this.#options.folder, randomUUID());
    const innerRuns = new InnerRuns(store, folder);
    let used: PartProcess | undefined;
    let begun: Promise<PartProcess> | undefined;
    let finish!: (end: PartEnd) => void;
    const finished = new Promise<PartEnd>((resolve) => (finish = resolve));

    const fail = (cause: unknown) => {
      const end = { how: "failed", reason: redact(messageOf(cause)) } as const;
      link?.end(end);
      finish(end);
    };
    const begin = async () => {
      const own = (used = this.#take(job.run));
      own.onEnd = fail;
      own.worker.send = (text) => link!.send(text);
      own.worker.save = () => patiently(say, () => innerRuns.keep(job.run));
      const { version, secrets } = await runner.surroundings(job.version);
      await own.process.service.begin({ kind: job.kind, version, secrets, folder, threads, worker: runner.name });
      return own;
    };
    // Only a part that its run still wants is sent anything.
    const receive = (text: string) =>
      void (begun ??= begin()).then(({ process }) => process.service.$callEvent("receive", text)).catch(fail);
    const link = exchange.take(part, job, { receive, ended: finish });
    if (!link) return;

    this.#going++;
    const { how } = await finished;
    this.#going--;
    if (used && how === "done") this.#keep(used, job.run);
    else used?.process.kill();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    this.warmUp();
  }

  close(): void {
    this.#isClosed = true;
    this.#processes.close();
  }

  #take(run: string): PartProcess {
    for (const [spare, kept] of this.#spare) {
      if (kept.run !== run) continue;
      clearTimeout(kept.timer);
      this.#spare.delete(spare);
      return spare;
    }
    const unused = this.#warm ?? this.#start();
    this.#warm = undefined;
    return unused;
  }

  #start(): PartProcess {
    const worker = {};
    const started: PartProcess = { worker, process: this.#processes.startCold<PartService>("part", worker) };
    void started.process.ended.then((reason) => started.onEnd?.(reason));
    return started;
  }

  #keep(spare: PartProcess, run: string): void {
    spare.onEnd = () => this.#spare.delete(spare);
    const end = () => {
      if (this.#spare.delete(spare)) spare.process.kill();
      this.warmUp();
    };
    this.#spare.set(spare, { run, timer: setTimeout(end, SPARE_MILLISECONDS).unref() });
  }
}
