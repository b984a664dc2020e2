import { hash } from "node:crypto";
import { within } from "../../../base/system/wait.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { resolveConnection } from "../connections/connection-settings.ts";
import { dialectOf, fileOf } from "../connections/connect.ts";
import type { Dialect } from "../drivers/dialect.ts";
import type { NamedLocks } from "../drivers/session-dialect.ts";
import type { Session } from "./session.ts";
import { placeOf, sharedSession } from "./shared-sessions.ts";

const SPARE_SESSION_SECONDS = 5;

/** The milliseconds after which a pooler is taken to have no session to spare. */
export const spareSessionWait = (connection: string, environment: Environment) =>
  Math.min(resolveConnection(connection, environment).silenceSeconds ?? Infinity, SPARE_SESSION_SECONDS) * 1000;

export const idOf = (name: string) => hash("sha256", name).slice(0, 32);

/**
 * The named locks of one run on one connection. A server's are held by the run's main session, so they last exactly as long
 * as its transaction can. Behind a pooler they end at every commit, so a run that commits early holds them in a second.
 */
export class LockHolder {
  readonly connection: string;
  readonly dialect: Dialect;
  /** The locks that it has, each with whether it is shared. */
  readonly held = new Map<string, boolean>();
  readonly #environment: Environment;
  /** The locks of a file need no connection, which would keep a job from moving the file. */
  #fileLocks: NamedLocks | undefined;
  #session: Session | undefined;
  #hasSpare = false;

  private constructor(connection: string, environment: Environment) {
    this.connection = connection;
    this.dialect = dialectOf(connection, environment);
    this.#environment = environment;
  }

  static of(connection: string, environment: Environment, outlastsCommits: boolean): Promise<LockHolder> {
    const open = () => new LockHolder(connection, environment).#open(outlastsCommits);
    return environment.run!.shared.get(`locks ${placeOf(connection, environment)}`, open, (holder) => holder.#close());
  }

  get canLock(): boolean {
    return (this.#fileLocks ?? this.#session) !== undefined;
  }

  main(): Promise<Session> {
    return sharedSession(this.connection, this.#environment);
  }

  async take(name: string, shared = false): Promise<boolean> {
    if (this.held.has(name)) return true;
    const isTaken = await this.#ask((locks) => locks.take(idOf(name), shared));
    if (isTaken) this.held.set(name, shared);
    return isTaken;
  }

  async release(name: string): Promise<void> {
    const shared = this.held.get(name);
    if (shared === undefined) return;
    this.held.delete(name);
    await this.#ask((locks) => locks.release(idOf(name), shared));
  }

  isHeld(name: string): Promise<boolean> {
    return this.#ask((locks) => locks.isHeld(idOf(name)));
  }

  /** Gives a pooler its session back while the run waits, if no lock needs it. */
  async rest(): Promise<void> {
    if (this.held.size === 0 && this.#session?.database.pooled) await this.#session.releaseIfUnchanged();
  }

  /** For a server or user that turns out to have no named locks. */
  async giveUp(): Promise<void> {
    await this.rest();
    this.#session = undefined;
  }

  /**
   * Makes sure that the locks leave the run a session to work in. If they do not, they are all released, and false says
   * that they must be taken again, in the main session.
   */
  async confirm(mayUseMain: boolean): Promise<boolean> {
    const session = this.#session;
    if (!session?.database.pooled || this.#hasSpare) return true;
    const main = await this.main();
    if (session === main) {
      main.wholeLoads.add("its table locks");
      return true;
    }
    const answer = main.use((database) => database.value(database.dialect.version));
    this.#hasSpare = (await within(spareSessionWait(this.connection, this.#environment), answer)) !== undefined;
    if (this.#hasSpare) return true;
    this.held.clear();
    await this.rest();
    await answer;
    this.#session = mayUseMain ? main : undefined;
    const outcome = mayUseMain
      ? "commit sizes have no effect, and other writers are kept out only until the first commit"
      : "other writers are not kept out between entries";
    this.#environment.run!.log.warn(`The pooler of "${this.connection}" has no second session to spare, so ${outcome}`);
    return false;
  }

  async #open(outlastsCommits: boolean): Promise<this> {
    const { sessions } = this.dialect;
    const file = fileOf(resolveConnection(this.connection, this.#environment));
    if (sessions?.fileLocks && file) this.#fileLocks = sessions.fileLocks(file);
    if (!sessions?.locks) return this;
    const main = await this.main();
    const isApart = main.database.pooled && outlastsCommits;
    this.#session = isApart ? await sharedSession(this.connection, this.#environment, { owner: "locks" }) : main;
    return this;
  }

  /** A session's locks end with it. */
  async #close(): Promise<void> {
    if (this.#fileLocks) for (const name of this.held.keys()) await this.release(name);
  }

  #ask<Answer>(question: (locks: NamedLocks) => Promise<Answer>): Promise<Answer> {
    if (this.#fileLocks) return question(this.#fileLocks);
    return this.#session!.use(async (database) => {
      if (database.pooled) await database.begin();
      return question(database.locks!);
    });
  }
}
