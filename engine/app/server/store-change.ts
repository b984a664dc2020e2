// A project that is served with another store than before must not load again what it loaded there.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { counted } from "../../../shared/run-words.ts";
import { tryLock } from "../../connectors/file-systems/local/lock-file.ts";
import type { Sql } from "../../storage/server/sql.ts";
import { openSqlite, serverFolder } from "../../storage/server/sqlite.ts";
import type { ServerStore } from "../../storage/server/store.ts";
import { openServerStore } from "../../storage/server/store.ts";
import type { Say } from "./chore.ts";
import { noteForgotten } from "./scheduling/past-times.ts";

/** Stands for the SQLite file of a server on one machine, where a shared store has its id. */
const LOCAL = "local";

interface StoreChoice {
  store?: string;
  previousStore?: string;
  say: Say;
}

/** Only one process at a time may use the state that this machine keeps for a project. */
export function lockLocalStore(root: string) {
  const lock = tryLock(join(serverFolder(root), "lock"));
  if (lock === "busy") throw new Error(`Another server is already serving ${root}`);
  return lock;
}

/** It stays the same when the database gets another address, and changes when it is made anew. */
async function idOf({ sql }: ServerStore): Promise<string> {
  await sql.run("INSERT INTO store_id VALUES (1, ?) ON CONFLICT DO NOTHING", randomUUID());
  return (await sql.all("SELECT value FROM store_id"))[0].value as string;
}

async function copySchedules(from: ServerStore, to: ServerStore): Promise<void> {
  const open = await from.runs.count("WHERE settled = 0");
  if (open > 0) {
    const runs = counted(open, "run that has", "runs that have");
    throw new Error(
      `The store that this project was last served with has ${runs} not ended. Serve it as before, and stop or finish them first`,
    );
  }
  for (const { forgottenFrom, forgottenUntil, ...schedule } of await from.schedules.select()) {
    const known = await to.schedules.first("WHERE name = ?", schedule.name);
    await to.schedules.put({ ...schedule, firedUntil: Math.max(schedule.firedUntil, known?.firedUntil ?? 0) }, "name");
    if (forgottenFrom !== undefined) await noteForgotten(to, schedule.name, forgottenFrom, forgottenUntil);
  }
  const spans = `SELECT schedule, min(scheduled_at) AS earliest, max(scheduled_at) AS latest FROM runs
    WHERE scheduled_at IS NOT NULL GROUP BY schedule`;
  for (const { schedule, earliest, latest } of await from.sql.all(spans))
    await noteForgotten(to, schedule as string, earliest as number, latest as number);
  for (const file of await from.arrivedFiles.select()) {
    const newer = "WHERE schedule = ? AND path = ? AND seen_at > ?";
    if (!(await to.arrivedFiles.first(newer, file.schedule, file.path, file.seenAt)))
      await to.arrivedFiles.put(file, "schedule", "path");
  }
}

async function copyFrom(sql: Sql, to: ServerStore, wantedId?: string): Promise<void> {
  try {
    const from = await openServerStore(sql);
    if (wantedId !== undefined && (await idOf(from)) !== wantedId)
      throw new Error("--previous-store is not the store that this project was last served with on this machine");
    await copySchedules(from, to);
  } finally {
    await sql.close();
  }
}

/** Brings over the schedules' files, pauses and times, if this machine last served the project with another store. */
export async function followStoreChange(root: string, store: ServerStore, choice: StoreChoice): Promise<void> {
  const { previousStore, say } = choice;
  const file = join(serverFolder(root), "last-store");
  const id = choice.store === undefined ? LOCAL : await idOf(store);
  const last = existsSync(file) ? readFileSync(file, "utf8") : undefined;
  if (last === id) {
    if (previousStore !== undefined) say("The store has not changed, so --previous-store is no longer needed");
    return;
  }
  const address = previousStore === "none" ? undefined : previousStore;
  if (address !== undefined && last === LOCAL)
    throw new Error("This machine last served the project without a store, so leave out --previous-store");
  if (last !== undefined && last !== LOCAL && previousStore === undefined)
    throw new Error(
      "This project was last served with another store, which knows the files and times that its schedules have loaded. Give that store's address as --previous-store. With --previous-store none, files that are still there are loaded again",
    );
  if (address !== undefined || (last === LOCAL && previousStore === undefined)) {
    // Servers that start together take turns here, and so do not meet at the lock.
    await store.sql.transaction(async () => {
      if (address !== undefined) {
        const { openPostgres } = await import("../../storage/server/postgres.ts");
        return copyFrom(await openPostgres(address), store, last);
      }
      const lock = lockLocalStore(root);
      await copyFrom(openSqlite(root), store).finally(() => lock.release());
    });
    say(
      "The schedules go on from where they were in the last store. Its runs, checkpoints, users and tokens stay there",
    );
  }
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, id);
  renameSync(draft, file);
}
