import { hash } from "node:crypto";
import { isAddress } from "../../../../shared/addresses.ts";
import type { Schedule } from "../../../../shared/schedules.ts";
import { messageOf } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { openFile, statFile } from "../../../connectors/file-systems/file-systems.ts";
import { expandWildcards } from "../../../connectors/files/wildcards.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { ServerStore } from "../../../storage/server/store.ts";
import type { Say } from "../chore.ts";
import type { Scheduler } from "./scheduler.ts";

const SETTLE_SECONDS = 5;
/** An upload that stalls mostly does so within a line, so a text file with no final line break gets longer to go on. */
const UNENDED_SECONDS = 600;
const TEXT_FILE = /\.(csv|tsv|tab|psv|txt)$/i;
const END_BYTES = 4096;
const REMOTE_MILLISECONDS = 10_000;
const MOST_AT_ONCE = 100;

interface Sighting {
  stamp: string;
  file: FileInfo;
  /** Since when it has been seen with this stamp. A file's own time may be from another clock, or kept by a copy. */
  since: number;
}

/** The last bytes before a place in a file. */
async function bytesBefore(file: FileInfo, end: number): Promise<Buffer> {
  if (end === 0) return Buffer.alloc(0);
  const opened = await openFile(file);
  return opened.read(Math.max(0, end - END_BYTES), end).finally(() => opened.close());
}

const digestOf = (bytes: Buffer) => hash("sha256", bytes).slice(0, 16);

/** A file that has been taken is stored with its stamp, and then the digest of its last bytes. */
const isTaken = (stored: string | undefined, { stamp }: Sighting) => stored?.startsWith(`${stamp} `);

async function hasGrown(stored: string | undefined, file: FileInfo): Promise<boolean> {
  const [size, , digest] = stored?.split(" ") ?? [];
  const end = Number(size);
  return end > 0 && end < file.size && digestOf(await bytesBefore(file, end)) === digest;
}

interface Watch {
  sightings: Map<string, Sighting>;
  nextAt: number;
  problem?: string;
}

/** Starts a run for each file that has arrived whole. A file that stays where it is runs again only if it changes. */
export class Arrivals {
  readonly #store: ServerStore;
  readonly #scheduler: Scheduler;
  readonly #environmentOf: (schedule: Schedule) => Environment;
  readonly #say: Say;
  #watches = new Map<string, Watch>();

  constructor(store: ServerStore, scheduler: Scheduler, environmentOf: (schedule: Schedule) => Environment, say: Say) {
    this.#store = store;
    this.#scheduler = scheduler;
    this.#environmentOf = environmentOf;
    this.#say = say;
  }

  /** What keeps it from looking, for each schedule where something does. */
  get problems(): string[] {
    return [...this.#watches.values()].flatMap(({ problem }) => problem ?? []);
  }

  /** It does not wait for a look at another machine, which may not answer. */
  async look(schedules: Record<string, Schedule>, now: number): Promise<void> {
    const watches = new Map<string, Watch>();
    for (const [name, schedule] of Object.entries(schedules)) {
      if (schedule.file === undefined || !(await this.#scheduler.isOn(name))) continue;
      const watch = this.#watches.get(name) ?? { sightings: new Map(), nextAt: 0 };
      watches.set(name, watch);
      if (now < watch.nextAt) continue;
      const looking = this.#lookFor(name, schedule, watch, now);
      if (watch.nextAt <= now) await looking;
    }
    this.#watches = watches;
  }

  async #lookFor(name: string, schedule: Schedule, watch: Watch, now: number): Promise<void> {
    let isRemote = false;
    try {
      const environment = this.#environmentOf(schedule);
      const pattern = environment.path(environment.expand(schedule.file!));
      isRemote = isAddress(pattern);
      if (isRemote) watch.nextAt = Infinity;
      // A run that is going may move files away, so only a look that was taken after its end counts.
      const isBusy = schedule.overlap !== "allow" && (await this.#scheduler.isBusy(name, schedule));
      watch.sightings = await this.#sight(pattern, watch.sightings, now);
      if (!isBusy) await this.#fire(name, schedule, watch.sightings, now);
      watch.problem = undefined;
    } catch (error) {
      const problem = `Schedule "${name}" cannot look for files: ${redact(messageOf(error))}`;
      if (problem !== watch.problem) this.#say(problem);
      watch.problem = problem;
    }
    watch.nextAt = isRemote ? now + REMOTE_MILLISECONDS : 0;
  }

  async #sight(pattern: string, earlier: Map<string, Sighting>, now: number) {
    const sightings = new Map<string, Sighting>();
    for (const path of await expandWildcards(pattern)) {
      const file = await statFile(path);
      if (!file?.regular) continue;
      const stamp = `${file.size} ${file.modified}`;
      const known = earlier.get(path);
      sightings.set(path, known?.stamp === stamp ? known : { stamp, file, since: now });
    }
    return sightings;
  }

  /** The files that are new or changed, and seem to be whole, the oldest first. */
  async #arrived(name: string, schedule: Schedule, sightings: Map<string, Sighting>, now: number) {
    const { settleSeconds, overlap, grownFiles } = schedule;
    const taken = await this.#taken(name);
    const arrived = [];
    for (const [path, sighting] of [...sightings].sort(
      ([, one], [, other]) => one.file.modified - other.file.modified,
    )) {
      const { stamp, file, since } = sighting;
      const earlier = taken.get(path)?.stamp;
      const seconds = (now - since) / 1000;
      if (isTaken(earlier, sighting) || seconds < (settleSeconds ?? SETTLE_SECONDS)) continue;
      // A file that cannot be read must not hold up the others. Its run says why.
      const end = await bytesBefore(file, file.size).catch(() => undefined);
      const isUnended = end && TEXT_FILE.test(path) && !/[\n\r"]\0?$/.test(end.toString("latin1"));
      if (isUnended && settleSeconds === undefined && seconds < UNENDED_SECONDS) continue;
      const isGrown = end !== undefined && grownFiles !== "run" && (await hasGrown(earlier, file));
      arrived.push({ path, earlier, stamp: `${stamp} ${end ? digestOf(end) : "unread"}`, isGrown });
      if (arrived.length === (overlap === "allow" ? MOST_AT_ONCE : 1)) break;
    }
    return arrived;
  }

  async #taken(name: string) {
    return new Map(
      (await this.#store.arrivedFiles.select("WHERE schedule = ?", name)).map((file) => [file.path, file]),
    );
  }

  async #fire(name: string, schedule: Schedule, sightings: Map<string, Sighting>, now: number): Promise<void> {
    const { sql, arrivedFiles } = this.#store;
    if (sightings.size === 0) return;
    const arrived = await this.#arrived(name, schedule, sightings, now);
    await sql.transaction(async () => {
      if (!(await this.#scheduler.isStored(name))) return;
      const taken = await this.#taken(name);
      for (const { path, earlier, stamp, isGrown } of arrived) {
        // Another server has taken it meanwhile.
        if (taken.get(path)?.stamp !== earlier) continue;
        await arrivedFiles.put({ schedule: name, path, stamp, seenAt: now }, "schedule", "path");
        await this.#scheduler.fireForFile(name, schedule, path, isGrown);
      }
      // A file is forgotten only long after it has gone, since a drive that is not mounted looks empty too.
      for (const { path, seenAt } of taken.values()) {
        const where = "WHERE schedule = ? AND path = ?";
        const age = (now - seenAt) / millisecondsIn.days;
        if (sightings.has(path) && age > 1) await arrivedFiles.update({ seenAt: now }, where, name, path);
        else if (!sightings.has(path) && age > 90) await arrivedFiles.delete(where, name, path);
      }
    });
  }
}
