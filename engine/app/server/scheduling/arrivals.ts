import { isAddress } from "../../../../shared/addresses.ts";
import type { Schedule } from "../../../../shared/schedules.ts";
import { messageOf } from "../../../base/errors.ts";
import { redact } from "../../../base/secrets.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { expandWildcards } from "../../../connectors/files/wildcards.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { ServerStore } from "../../../storage/server/store.ts";
import type { Say } from "../chore.ts";
import type { Scheduler } from "./scheduler.ts";

const SETTLE_SECONDS = 5;
const REMOTE_MILLISECONDS = 10_000;
const MOST_AT_ONCE = 100;

interface Sighting {
  stamp: string;
  modified: number;
  /** Since when it has been seen with this stamp. A file's own time may be from another clock, or kept by a copy. */
  since: number;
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
      sightings.set(path, known?.stamp === stamp ? known : { stamp, modified: file.modified, since: now });
    }
    return sightings;
  }

  async #fire(name: string, schedule: Schedule, sightings: Map<string, Sighting>, now: number): Promise<void> {
    const { sql, arrivedFiles } = this.#store;
    const { settleSeconds = SETTLE_SECONDS, overlap } = schedule;
    if (sightings.size === 0) return;
    await sql.transaction(async () => {
      if (!(await this.#scheduler.isStored(name))) return;
      const taken = new Map((await arrivedFiles.select("WHERE schedule = ?", name)).map((file) => [file.path, file]));
      const arrived = [...sightings]
        .filter(([path, { stamp, since }]) => taken.get(path)?.stamp !== stamp && now - since >= settleSeconds * 1000)
        .sort(([, one], [, other]) => one.modified - other.modified);
      for (const [path, { stamp }] of arrived.slice(0, overlap === "allow" ? MOST_AT_ONCE : 1)) {
        await arrivedFiles.put({ schedule: name, path, stamp, seenAt: now }, "schedule", "path");
        await this.#scheduler.fireForFile(name, schedule, path);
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
