import type { Logger } from "../../base/logger.ts";
import { messageOf } from "../../base/errors.ts";
import { sharedState } from "../../base/shared-state.ts";
import { locateTable } from "../../connectors/databases/connections/catalog.ts";
import { withDatabase } from "../../connectors/databases/connections/connect.ts";
import { waitingFor } from "../../connectors/files/output-file.ts";
import { StateFile } from "../../connectors/state/state-file.ts";
import { StateTable } from "../../connectors/state/state-table.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { LoadPlace } from "../../sdk/markers.ts";
import type { Json, StateStore } from "../../sdk/position.ts";
import { inDatabase } from "../positions/targets.ts";
import type { LoadRun, KeptRecord } from "./load.ts";

/** A connection may have been cut while the run went on. */
const ATTEMPTS_TO_FORGET = 3;

/** A transaction or a file that some steps write in, and where the record of their load is kept. */
export interface OpenPlace {
  place: LoadPlace;
  steps: string[];
  store: StateStore;
  /** Commits what the steps have written together with what is staged. */
  commit(): Promise<void>;
}

const stateFileOf = (file: string) => file.replace(/[^\\/]*$/, ".$&.samovar-load");

export async function openPlace(place: LoadPlace, steps: string[], run: LoadRun): Promise<OpenPlace> {
  const { outputs, shared, options } = run;
  const { environment, log } = options;
  if ("connection" in place) {
    const { session, store } = await inDatabase(place.connection, { environment }, place.table);
    outputs.add(steps[0], session);
    return { place, steps, store, commit: () => outputs.commitOnly([session], log) };
  }
  const path = stateFileOf(place.file);
  const open = () => StateFile.open(path, waitingFor(place.file, environment.run!));
  const store = await shared.get(`state in ${path}`, open, (each) => each.close());
  function commit() {
    const files = steps.flatMap((step) => outputs.of(step));
    const publish = () => store.commitWith(files, () => outputs.commitOnly(files, log));
    return outputs.aroundFiles.get(steps[0])?.(files, publish) ?? publish();
  }
  return { place, steps, store, commit };
}

async function forgetAt(place: LoadPlace, { subject, name, runs }: KeptRecord, environment: Environment) {
  const isOwn = (records: Map<string, Json>) =>
    runs.some((run) => (records.get(name) as { run: string } | undefined)?.run === run);
  if ("connection" in place) {
    return withDatabase(place.connection, environment, {}, async (database) => {
      const found = place.table === undefined ? undefined : await locateTable(database, place.table);
      const table = new StateTable(database, found?.schema);
      if (isOwn(await table.read(subject))) await table.write(subject, name, undefined);
    });
  }
  const file = await StateFile.open(stateFileOf(place.file));
  try {
    if (isOwn(await file.read(subject))) file.stage(subject, name, undefined);
    await file.commitWith([], () => {});
  } finally {
    await file.close();
  }
}

/**
 * Removes the record of a load, once the history or a checkpoint knows that it has finished. Until then, a run after a
 * kill finds it there and loads nothing.
 */
export async function forgetLoad(record: KeptRecord, environment: Environment, log: Logger): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await sharedState()?.save();
      for (const place of record.places) await forgetAt(place, record, environment);
      return;
    } catch (error) {
      if (attempt < ATTEMPTS_TO_FORGET) continue;
      const outcome = record.holdsUpNextRun ? ". The next run will do only that, unless it has --from-start" : "";
      return log.warn(`The load has finished, but its record could not be removed: ${messageOf(error)}${outcome}`);
    }
  }
}
