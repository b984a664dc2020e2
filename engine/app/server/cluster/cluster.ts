import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../../../base/home.ts";
import { shareState } from "../../../base/shared-state.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { isLeased, takeLease } from "../../../storage/history/lease.ts";
import { openPostgres } from "../../../storage/server/postgres.ts";
import type { StoredRun } from "../../../storage/server/store.ts";
import { openServerStore } from "../../../storage/server/store.ts";
import type { Say } from "../chore.ts";
import { Chore } from "../chore.ts";
import type { RunQueue } from "../runs/queue.ts";
import type { Runner, Sharing } from "../runs/runner.ts";
import { Attempt } from "../copies/attempt.ts";
import { reclaimLostRun } from "./lost-runs.ts";
import { Member } from "./member.ts";
import type { PartJob, PartLink } from "./part-exchange.ts";
import { PartExchange } from "./part-exchange.ts";
import { PartRunner } from "./part-runner.ts";
import { openQueues } from "./queues.ts";
import type { ClusterStore } from "../copies/run-copies.ts";
import { RunCopies } from "../copies/run-copies.ts";

const SECOND = 1000;
const LEASE_SECONDS = 15;
const MOST_SWEPT = 200;

export interface ClusterOptions {
  /** The address of the PostgreSQL database. */
  store: string;
  /** Seconds of silence after which this process's runs are taken from it. */
  lease?: number;
  threads?: number;
  say: Say;
}

/** A folder for this process's copies. Those of processes that have died are removed. */
function workFolder(): { folder: string; remove(): void } {
  const above = join(homeFolder(), "cluster");
  mkdirSync(above, { recursive: true, mode: 0o700 });
  const removeFolder = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  for (const name of readdirSync(above))
    if (isLeased(join(above, name, "lease")) === false) removeFolder(join(above, name));
  const folder = mkdtempSync(join(above, "work-"));
  const release = takeLease(join(folder, "lease"));
  return {
    folder,
    remove() {
      release();
      removeFolder(folder);
    },
  };
}

/** What servers and workers that share a PostgreSQL database have in common. `atOnce` is how many runs this one takes. */
export async function openCluster(kind: "server" | "worker", atOnce: number, options: ClusterOptions) {
  const { say, threads, lease = LEASE_SECONDS } = options;
  const sql = await openPostgres(options.store);
  const member = new Member(sql, lease * SECOND);
  const { store, queues } = await (async () => ({
    store: (await openServerStore(sql)) as ClusterStore,
    queues: await openQueues(sql, lease * SECOND, say),
  }))().catch((error: unknown) => sql.close().then(() => Promise.reject(error)));
  const runQueue = await queues.open<object>("runs");
  const partQueue = await queues.open<PartJob>("parts");
  const work = workFolder();
  const copies = new RunCopies(store, join(work.folder, "copies"));
  shareState(copies.folder, copies);
  const exchange = new PartExchange(sql, member, partQueue, say);
  let ownRunner: Runner | undefined;
  let ownQueue: RunQueue | undefined;
  let isDraining = false;

  const enqueue = (ids: string[]) => runQueue.add(ids.map((id) => ({ id, data: {} })));
  const renew = () =>
    member.renew({ kind, capacity: atOnce, running: (ownRunner?.running ?? 0) + exchange.taken, isDraining });

  const chores = {
    lease: new Chore("Renewing the lease", say, () => renew().then(() => Math.min(SECOND, (lease * SECOND) / 5))),
    lost: new Chore("Looking for lost runs", say, async () => {
      await exchange.dropLost();
      const run = await reclaimLostRun(store, member, work.folder);
      if (!run) return SECOND;
      const fate = run.status === "queued" ? "is queued again" : `has ended with the status ${run.status}`;
      say(`${run.worker} has gone silent. Its run ${run.id} of ${run.flow} ${fate}`);
      if (run.status === "queued") await enqueue([run.id]);
      return 0;
    }),
    // A process may have died, or lost the store, between storing a run and queueing it.
    sweep: new Chore("Filling the queue", say, async () => {
      const query = "SELECT id FROM runs WHERE status = 'queued' AND held = 0 ORDER BY id LIMIT ?";
      const ids = (await sql.all(query, MOST_SWEPT)).map(({ id }) => id as string);
      if (ids.length > 0) await enqueue(ids);
      return (kind === "server" ? lease / 3 : 2 * lease) * SECOND;
    }),
    tidy: new Chore("Removing silent workers", say, () =>
      member.removeSilent().then(() => 10 * millisecondsIn.minutes),
    ),
  };
  await renew();
  for (const chore of Object.values(chores)) chore.wake();

  /** What a run's process may ask, and how the messages of its parts reach it. */
  const sharing: Sharing = {
    name: member.name,
    attemptOf: (run: StoredRun) => new Attempt(store, join(work.folder, run.attempt!), run, say),
    partsOf({ attempt, version }, process) {
      const links = new Map<string, PartLink>();
      return {
        offerPart(part, partKind) {
          const link = exchange.offer(
            part,
            { kind: partKind, run: attempt!, version: version! },
            {
              receive: (text) => void process.$callEvent("fromPart", part, text).catch(() => {}),
              ended(end) {
                links.delete(part);
                process.$callEvent("partEnded", part, end).catch(() => {});
              },
            },
          );
          links.set(part, link);
        },
        toPart: (part, text) => links.get(part)?.send(text),
        endPart(part, how) {
          links.get(part)?.end({ how });
          links.delete(part);
        },
        endParts() {
          for (const link of links.values()) link.end({ how: "ended" });
        },
      };
    },
  };

  return {
    store,
    sharing,
    workers: () => member.list(),

    /** The path of the project that the store belongs to. With `root`, a new store gets that one. */
    async projectRoot(root?: string): Promise<string | undefined> {
      if (root) await sql.run("INSERT INTO project VALUES (1, ?) ON CONFLICT DO NOTHING", root);
      const [project] = await sql.all("SELECT root FROM project");
      return project?.root as string | undefined;
    },

    /** Starts to take runs and parts. */
    openQueue(runner: Runner): RunQueue {
      ownRunner = runner;
      const parts = new PartRunner({ store, exchange, runner, folder: work.folder, threads, say });
      if (atOnce > 0) parts.warmUp();
      const stopRuns = runQueue.take(atOnce, (id) => runner.perform(id));
      // Parts have places of their own, so a run that waits for its parts never keeps them from starting.
      const stopParts = partQueue.take(atOnce, (part, job) => parts.perform(part, job));
      ownQueue = {
        isLocal: false,
        // The run is stored, so the caller must not be told that it failed. The sweep queues it.
        add: (id) => enqueue([id]).catch(() => {}),
        async drain() {
          isDraining = true;
          await stopRuns();
          await stopParts();
          parts.close();
        },
      };
      return ownQueue;
    },

    /** Takes nothing more, waits for what is going, and leaves. */
    async close(): Promise<void> {
      await ownQueue?.drain();
      ownRunner?.close();
      await Promise.all(Object.values(chores).map((chore) => chore.stop()));
      await exchange.close();
      await member.leave().catch(() => {});
      await queues.close();
      await sql.close();
      shareState(undefined);
      work.remove();
    },
  };
}
