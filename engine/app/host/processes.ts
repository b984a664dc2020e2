import type { ChildProcess } from "node:child_process";
import { fork } from "node:child_process";
import type { Remote } from "../../../shared/channel.ts";
import { connectChannel, encoded } from "../../../shared/channel.ts";
import { builtFile } from "../../base/built-file.ts";
import { heldPasswords } from "../../base/held-passwords.ts";

export interface ServiceProcess<Service extends object> {
  /** Calls that are under way fail when the process ends. */
  service: Remote<Service>;
  /** Why it ended, in words for a user. */
  ended: Promise<string>;
  kill(): void;
}

export type ServiceWork<Service extends object, Result> = (
  service: Remote<Service>,
  kill: () => void,
) => Promise<Result>;

const KEPT_ERROR_CHARACTERS = 4000;

function forkProcess(): { child: ChildProcess; ended: Promise<string> } {
  const child = fork(builtFile("run-process.js"), {
    serialization: "advanced",
    execArgv: [],
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let lastErrors = "";
  child.stderr
    ?.setEncoding("utf8")
    .on("data", (text: string) => (lastErrors = (lastErrors + text).slice(-KEPT_ERROR_CHARACTERS)));
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(`Its process could not start: ${error.message}`));
    child.on("exit", (code, signal) => {
      const outOfMemory = /out of memory/i.test(lastErrors);
      resolve(
        outOfMemory
          ? "Its process ran out of memory"
          : `Its process ended unexpectedly (${signal ?? `status ${code}`})`,
      );
    });
  });
  return { child, ended };
}

/** It is the only message that is not text. */
const sendHeldPasswords = (child: ChildProcess) => void child.send(heldPasswords(), () => {});

/**
 * Runs, previews and other long work each get a process, so that none can freeze the window and any can be killed.
 * One is kept warm.
 */
export class Processes {
  readonly #children = new Set<ChildProcess>();
  #warm: ReturnType<typeof forkProcess> | undefined;
  #warming: NodeJS.Timeout | undefined;

  /** Starts `services/NAME.ts` in a process of its own. Its default export is given `callbacks`, and returns the service. */
  start<Service extends object>(name: string, callbacks: object = {}): ServiceProcess<Service> {
    const forked = this.#warm?.child.connected ? this.#warm : this.#fork();
    this.#warm = undefined;
    // A moment later, so that the next process does not compete with this one's first work.
    clearTimeout(this.#warming);
    this.#warming = setTimeout(() => this.warmUp(), 500).unref();
    return this.#connect(forked, name, callbacks);
  }

  /** As `start`, for a caller that keeps a service of its own warm. */
  startCold<Service extends object>(name: string, callbacks: object): ServiceProcess<Service> {
    return this.#connect(this.#fork(), name, callbacks);
  }

  #connect<Service extends object>(
    { child, ended }: ReturnType<typeof forkProcess>,
    name: string,
    callbacks: object,
  ): ServiceProcess<Service> {
    const send = (text: string) => void child.send(text, () => {});
    // The first message names the service.
    send(name);
    sendHeldPasswords(child);
    const pipe = encoded({ send, listen: (receive) => child.on("message", receive) });
    const service = connectChannel<Service>(pipe, callbacks);
    void ended.then((reason) => {
      void service.$rejectPendingCalls(({ reject }) => reject(new Error(reason)));
      service.$close();
    });
    return { service, ended, kill: () => void child.kill("SIGKILL") };
  }

  /** Starts a service for one piece of work, and ends its process after it. */
  once<Service extends object, Result>(
    name: string,
    work: ServiceWork<Service, Result>,
    callbacks?: object,
  ): Promise<Result> {
    const { service, kill } = this.start<Service>(name, callbacks);
    return work(service, kill).finally(kill);
  }

  /** Hands the passwords that the host now holds to the services that are already running. */
  shareHeldPasswords(): void {
    for (const child of this.#children) if (child !== this.#warm?.child) sendHeldPasswords(child);
  }

  warmUp(): void {
    if (!this.#warm?.child.connected) this.#warm = this.#fork();
  }

  close(): void {
    clearTimeout(this.#warming);
    for (const child of this.#children) child.kill("SIGKILL");
  }

  #fork(): ReturnType<typeof forkProcess> {
    const forked = forkProcess();
    this.#children.add(forked.child);
    void forked.ended.then(() => this.#children.delete(forked.child));
    return forked;
  }
}
