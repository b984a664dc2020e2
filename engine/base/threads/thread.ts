import type { MessagePort, WorkerOptions } from "node:worker_threads";
import { parentPort, Worker } from "node:worker_threads";
import type { Channel, Remote } from "../../../shared/channel.ts";
import { connectChannel } from "../../../shared/channel.ts";
import { builtFile } from "../built-file.ts";
import { errorCode } from "../errors.ts";

// Messages are copied, not transferred: after one transfer, V8 checks every buffer access on that thread for
// detachment.
const channelOf = (port: Worker | MessagePort): Channel => ({
  send: (message) => port.postMessage(message),
  listen: (receive) => port.on("message", receive),
});

type Functions<Given> = { [Name in keyof Given]: (...values: never[]) => unknown };

/** A worker thread that runs one of the built files. Each side calls the functions that the other offers. */
export class Thread<Theirs extends Functions<Theirs>> {
  readonly #worker: Worker;
  readonly #remote: Remote<Theirs>;
  #death: Error | undefined;

  constructor(
    file: string,
    ours: object = {},
    options: Pick<WorkerOptions, "workerData" | "transferList" | "execArgv"> = {},
  ) {
    this.#worker = new Worker(builtFile(file), { execArgv: [], ...options });
    this.#remote = connectChannel<Theirs>(channelOf(this.#worker), ours);
    this.#worker.on("exit", () => this.giveUp(new Error("Its thread ended")));
    this.#worker.on("error", (error: Error) =>
      this.giveUp(errorCode(error) === "ERR_WORKER_OUT_OF_MEMORY" ? new Error("Its thread ran out of memory") : error),
    );
  }

  get isAlive(): boolean {
    return this.#death === undefined;
  }

  /** Fails if the thread ends before it has answered. */
  async call<Name extends keyof Theirs & string>(
    name: Name,
    ...values: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    if (this.#death) throw this.#death;
    return (await this.#remote.$callRaw({ method: name, args: values })) as Awaited<ReturnType<Theirs[Name]>>;
  }

  /** Whether the thread keeps the process from ending. At first it does. */
  keepProcessAlive(keeps: boolean): void {
    this.#worker[keeps ? "ref" : "unref"]();
  }

  /** Ends the thread wherever it is. Calls that are under way fail with `reason`. */
  async end(reason = new Error("Its thread was ended")): Promise<void> {
    this.giveUp(reason);
    await this.#worker.terminate();
  }

  /** Stops listening to the thread, and leaves it running. Calls that are under way fail with `reason`. */
  giveUp(reason: Error): void {
    if (this.#death) return;
    this.#death = reason;
    this.#remote.$close(reason);
  }
}

/** In a thread: answers the calls of the `Thread` that started it, and gives the functions of that side. */
export const serveParent = <Theirs extends object>(ours: object): Remote<Theirs> =>
  connectChannel<Theirs>(channelOf(parentPort!), ours);
