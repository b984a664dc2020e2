import type { Schedule } from "../../../../shared/schedules.ts";
import { messageOf } from "../../../base/errors.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { expandWildcards } from "../../../connectors/files/wildcards.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { ServerStore } from "../../../storage/server/store.ts";
import type { Scheduler } from "./scheduler.ts";

const SETTLE_SECONDS = 5;
const MOST_AT_ONCE = 100;

interface Sighting {
  stamp: string;
  modified: number;
  /** Since when it has been seen with this stamp. A file's own time may be from another clock, or kept by a copy. */
  since: number;
}

/** Starts a run for each file that has arrived whole. A file that stays where it is runs again only if it changes. */
export class Arrivals {
  readonly #store: ServerStore;
  readonly #scheduler: Scheduler;
  readonly #environmentOf: (schedule: Schedule) => Environment;
  #sightings = new Map<string, Map<string, Sighting>>();

  constructor(store: ServerStore, scheduler: Scheduler, environmentOf: (schedule: Schedule) => Environment) {
    this.#store = store;
    this.#scheduler = scheduler;
    this.#environmentOf = environmentOf;
  }

  /** Gives what kept it from looking, for each schedule where something did. */
  async look(schedules: Record<string, Schedule>, now: number): Promise<string[]> {
    const problems: string[] = [];
    const earlier = this.#sightings;
    this.#sightings = new Map();
    for (const [name, schedule] of Object.entries(schedules)) {
      if (schedule.file === undefined || !(await this.#scheduler.isOn(name))) continue;
      try {
        // A run that is going may move files away, so only a look that was taken after its end counts.
        const isBusy = schedule.overlap !== "allow" && (await this.#scheduler.isBusy(name, schedule));
        const sightings = await this.#sight(schedule, earlier.get(name), now);
        this.#sightings.set(name, sightings);
        if (!isBusy) await this.#fire(name, schedule, sightings, now);
      } catch (error) {
        problems.push(`Schedule "${name}" cannot look for files: ${messageOf(error)}`);
      }
    }
    return problems;
  }

  async #sight(schedule: Schedule, earlier: Map<string, Sighting> | undefined, now: number) {
    const environment = this.#environmentOf(schedule);
    const sightings = new Map<string, Sighting>();
    for (const path of await expandWildcards(environment.path(environment.expand(schedule.file!)))) {
      const file = await statFile(path);
      if (!file?.regular) continue;
      const stamp = `${file.size} ${file.modified}`;
      const known = earlier?.get(path);
      sightings.set(path, known?.stamp === stamp ? known : { stamp, modified: file.modified, since: now });
    }
    return sightings;
  }

  async #fire(name: string, schedule: Schedule, sightings: Map<string, Sighting>, now: number): Promise<void> {
    const { sql, arrivedFiles } = this.#store;
    const { settleSeconds = SETTLE_SECONDS, overlap } = schedule;
    if (sightings.size === 0) return;
    await sql.transaction(async () => {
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
