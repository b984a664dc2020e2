import type { Schedule } from "../../../../shared/schedules.ts";
import { versionOf } from "../../../storage/repositories/repository.ts";
import type { ServerStore, StoredSchedule } from "../../../storage/server/store.ts";

/** Equal for schedules that run the same flow with the same values. */
export const workOf = (flowId: string, { parameters = {}, environment }: Schedule) =>
  versionOf(
    JSON.stringify([
      flowId,
      Object.keys(parameters)
        .toSorted()
        .map((name) => [name, parameters[name]]),
      environment,
    ]),
  );

export const loaderOf = (flowId: string, { file, environment }: Schedule) =>
  file === undefined ? undefined : workOf(flowId, { flow: "", environment });

/** Of the schedules that have left the project, the one that `added` is under another name. */
export function formerSelf(added: Pick<StoredSchedule, "timing" | "work">, gone: StoredSchedule[]) {
  const alike = gone.filter(({ work }) => work === added.work);
  return (
    alike.find(({ timing }) => timing === added.timing) ?? alike.find(({ timing }) => timing !== "") ?? alike.at(0)
  );
}

/** Hands a schedule's runs, files and missed times on to its new name. Call it in a transaction. */
export async function renameSchedule(store: ServerStore, from: string, to: string): Promise<void> {
  const { runs, schedules, arrivedFiles, missedTimes } = store;
  const own = "WHERE schedule = ?";
  await runs.update({ schedule: to }, own, from);
  // The new name may have been in use before.
  await arrivedFiles.delete(`${own} AND path IN (SELECT path FROM arrived_files ${own})`, to, from);
  await arrivedFiles.update({ schedule: to }, own, from);
  await missedTimes.delete(`${own} AND first_at IN (SELECT first_at FROM missed_times ${own})`, to, from);
  await missedTimes.update({ schedule: to }, own, from);
  await schedules.delete("WHERE name = ?", from);
}

/** Has a schedule count the files that another has loaded as loaded. Call it in a transaction. */
export async function inheritFiles({ arrivedFiles }: ServerStore, from: string, to: string): Promise<void> {
  for (const file of await arrivedFiles.select("WHERE schedule = ?", from))
    await arrivedFiles.put({ ...file, schedule: to }, "schedule", "path");
}
