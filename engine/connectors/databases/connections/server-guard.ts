import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../../../shared/run-words.ts";
import { errorCode } from "../../../base/errors.ts";
import { LONGEST_TIMER, within } from "../../../base/system/wait.ts";
import type { Driver } from "../drivers/driver.ts";
import { LostError } from "./database-error.ts";
import type { Guard } from "./live-connection.ts";
import type { Database } from "./database.ts";
import type { OpenConnection } from "./open-connections.ts";
import { ownLockAdvice, relativesOf } from "./open-connections.ts";

/** What a second connection finds out about a silent one. */
type Finding = "working" | "idle" | "gone" | "unknown" | "unreachable" | "blocked" | "self-blocked";

/** How often in a row a finding must be made to end the call. An answer may be on its way at the first. */
const FATAL_AFTER: Partial<Record<Finding, number>> = { idle: 2, gone: 2, "self-blocked": 2, unreachable: 3 };

const reasons: Partial<Record<Finding, string>> = {
  idle: "the server has nothing more to send",
  gone: "the server has ended its session",
  unreachable: "the server does not answer a new connection either",
  unknown: "the server does not say whether it is still working",
};

/** Under the drivers' own limit on connecting, whose errors differ. */
const LONGEST_CHECK_MILLISECONDS = 15_000;
const SHORTEST_CHECK_MILLISECONDS = 1000;
const MOST_SLOWDOWN = 8;

const isNetworkError = (error: unknown) =>
  /^(E(CONN|HOST|NET|NOTFOUND|AI_|TIMEDOUT|SOCKET)|NJS-5)/.test(errorCode(error) ?? "");

export interface GuardOptions {
  database: Database;
  driver: Driver;
  silenceSeconds: number;
  /** Set in a run. */
  own?: OpenConnection;
  /** Opens a second connection to the server, with nothing set up. */
  connect(): Promise<Database>;
}

interface Call {
  fail(error: Error): void;
  /** When bytes last moved, as far as is known, and how many had by then. */
  since: number;
  traffic?: number;
  findings: Finding[];
  isGivenUp?: boolean;
}

/**
 * Tells a dead connection from a slow query. No time limit can, so when a call has been silent for a while, a second
 * connection asks the server what the first is doing.
 */
export class ServerGuard implements Guard {
  readonly #options: GuardOptions;
  readonly #silence: number;
  #identity: string[] | undefined;
  #blocker = "";
  #call: Call | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: GuardOptions) {
    this.#options = options;
    this.#silence = options.silenceSeconds * 1000;
  }

  /** Finds out how the server knows this session. A server that only resembles its kind may not say. */
  async identify(): Promise<void> {
    const { database, driver, own } = this.#options;
    const query = database.dialect.sessions?.watch?.identity(driver.connectionId);
    if (!query) return;
    const rows = await database
      .texts(query, 2)
      .catch((error) => (error instanceof LostError ? Promise.reject(error) : []));
    this.#identity = rows[0];
    if (own) own.identity = rows[0];
  }

  during<Result>(work: Promise<Result>): Promise<Result> {
    return new Promise<Result>((resolve, fail) => {
      const call: Call = { fail, since: Date.now(), traffic: this.#options.driver.traffic?.(), findings: [] };
      this.#call = call;
      this.#checkLater(call, this.#silence);
      const settle =
        <Value>(how: (value: Value) => void) =>
        (value: Value) => {
          // Once the call has been given up, its own error would only hide the reason.
          if (call.isGivenUp) return;
          if (this.#call === call) this.#stopChecking();
          how(value);
        };
      work.then(settle(resolve), settle(fail));
    });
  }

  async wasCommitted(id: string): Promise<boolean | undefined> {
    const { database, own } = this.#options;
    const deadline = Date.now() + 3 * this.#silence;
    const ask = async (second: Database) => {
      const status = await second.value(database.dialect.sessions!.commits!.status, [id]);
      // The COMMIT may never have arrived. Ending the session settles it either way, and frees its locks.
      await this.#endSession(second);
      return status;
    };
    for (let tries = 1; ; tries++) {
      const status = await this.#onSecond(ask);
      if (status === "committed" || status === "aborted") return status === "committed";
      const givesUp = tries >= 3 && (Date.now() > deadline || own?.scope.signal.aborted);
      if (status === "unknown" || givesUp) return undefined;
      await sleep(Math.min(100 * tries, 2000));
    }
  }

  close(): void {
    this.#call?.fail(new Error(`The connection "${this.#options.database.name}" is closed`));
    this.#stopChecking();
  }

  #stopChecking(): void {
    clearTimeout(this.#timer);
    this.#call = undefined;
  }

  #checkLater(call: Call, milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#check(call), Math.min(milliseconds, LONGEST_TIMER));
  }

  #hasMoved(call: Call): boolean {
    const traffic = this.#options.driver.traffic?.();
    if (traffic === call.traffic) return false;
    Object.assign(call, { traffic, since: Date.now(), findings: [] });
    return true;
  }

  async #check(call: Call): Promise<void> {
    // The first difference is the call's own request.
    this.#hasMoved(call);
    const finding = (await this.#onSecond((second) => this.#activity(second))) ?? "unknown";
    if (this.#call !== call) return;
    if (this.#hasMoved(call)) return this.#checkLater(call, this.#silence);
    const { findings } = call;
    const isFirst = !findings.includes(finding);
    findings.push(finding);
    const inARow = findings.length - 1 - findings.findLastIndex((each) => each !== finding);
    const fatalAfter = FATAL_AFTER[finding];
    if (inARow >= (fatalAfter ?? Infinity)) return this.#giveUp(call, finding);
    if (isFirst) this.#tell(finding);
    this.#checkLater(call, this.#silence * (fatalAfter ? 1 : Math.min(inARow, MOST_SLOWDOWN)));
  }

  #tell(finding: Finding): void {
    const { database, own } = this.#options;
    const log = own?.scope.log;
    if (finding === "blocked")
      log?.write("minimal", `Waiting for a lock that another session holds in "${database.name}"`);
    if (reasons[finding])
      log?.warn(`The connection "${database.name}" is silent, and ${reasons[finding]}. Still waiting`);
  }

  async #giveUp(call: Call, finding: Finding): Promise<void> {
    const { name } = this.#options.database;
    call.isGivenUp = true;
    this.#stopChecking();
    // Its session would keep its locks until the server noticed, which may take hours.
    if (finding !== "unreachable") await this.#onSecond((second) => this.#endSession(second));
    const silence = `it was silent for ${formatDuration(Date.now() - call.since)}`;
    const message =
      finding === "self-blocked"
        ? `The connection "${name}" waits for a lock that ${ownLockAdvice(this.#blocker)}`
        : `The connection "${name}" was lost: ${silence}, and ${reasons[finding]}`;
    call.fail(new LostError(message));
  }

  async #activity(second: Database): Promise<Finding> {
    const { database, own } = this.#options;
    if (!this.#identity) return second.execute(database.dialect.version).then(() => "unknown");
    const [server, session] = this.#identity;
    const [[reached, state, blockers]] = await second.texts(database.dialect.sessions!.watch!.activity, 3, [session]);
    // A name may stand for several servers.
    if (reached !== server) return "unknown";
    if (!blockers) return state as Finding;
    // Copies of a step wait for each other, but those commit by themselves.
    const relative = (own ? relativesOf(own) : []).find(
      ({ identity, database: other }) =>
        identity?.[0] === server && blockers.split(",").includes(identity[1]) && !other.isBusy,
    );
    this.#blocker = relative?.database.name ?? "";
    return relative ? "self-blocked" : "blocked";
  }

  async #endSession(second: Database): Promise<void> {
    const end = second.dialect.sessions?.watch?.end;
    if (!end || !this.#identity || ["gone", "unknown"].includes(await this.#activity(second))) return;
    // The user may not be allowed to.
    await second.execute(end(this.#identity[1])).catch(() => {});
  }

  /** Undefined if the server answers, but not with a result. */
  async #onSecond<Result>(ask: (second: Database) => Promise<Result>): Promise<Result | "unreachable" | undefined> {
    const limit = Math.min(Math.max(this.#silence, SHORTEST_CHECK_MILLISECONDS), LONGEST_CHECK_MILLISECONDS);
    const opening = this.#options.connect();
    const started = Date.now();
    // If even the timers are late, this process was busy or asleep, which says nothing of the server.
    const timedOut = () => (Date.now() - started > 2 * limit + SHORTEST_CHECK_MILLISECONDS ? undefined : "unreachable");
    try {
      const second = await within(limit, opening);
      if (!second) return timedOut();
      const answered = await within(
        limit,
        ask(second).then((result) => ({ result })),
      );
      // A pooler keeps a client waiting while all its sessions are in use.
      return answered ? answered.result : this.#options.database.pooled ? undefined : timedOut();
    } catch (error) {
      return isNetworkError(error) || error instanceof LostError ? "unreachable" : undefined;
    } finally {
      opening.then((second) => second.close()).catch(() => {});
    }
  }
}
