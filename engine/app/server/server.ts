import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { openSqlite, serverFolder } from "../../storage/server/sqlite.ts";
import { openServerStore } from "../../storage/server/store.ts";
import { Access, randomSecret } from "./access.ts";
import type { ClusterOptions } from "./cluster/cluster.ts";
import type { CoreOptions } from "./core.ts";
import { openCore } from "./core.ts";
import type { HttpOptions } from "./http/listen.ts";
import { checkExposure, listen } from "./http/listen.ts";
import { projectRoot } from "./project/project-root.ts";
import { localQueue, usualRunsAtOnce } from "./runs/queue.ts";
import { recoverRuns } from "./runs/recover.ts";
import { followStoreChange, lockLocalStore } from "./store-change.ts";

export interface ServerOptions
  extends
    HttpOptions,
    Pick<CoreOptions, "say" | "threads" | "memory">,
    Partial<Pick<ClusterOptions, "store" | "lease">> {
  project: string;
  /** How many run at once in this process. */
  runs?: number;
  /** The address of the store that the project was last served with, or `none`. */
  previousStore?: string;
  secrets?: string[];
  adminToken?: string;
}

/** The password goes to a file, since what a service prints ends up in a log. */
async function addFirstAdmin(access: Access, root: string): Promise<string> {
  const file = join(serverFolder(root), "first-password");
  const password = randomSecret();
  writeFileSync(file, `${password}\n`, { mode: 0o600 });
  await access.putUser("admin", { role: "admin", password });
  return `Sign in as admin, with the password in ${file}. Then change it, and delete that file`;
}

/** Where a server keeps its state, and how its runs get to a runner. */
type Backing = Pick<CoreOptions, "store" | "openQueue" | "sharing" | "workers"> & { close(): Promise<void> };

async function onOneMachine(root: string, atOnce: number): Promise<Backing> {
  const lock = lockLocalStore(root);
  const sql = openSqlite(root);
  const startedAt = Date.now();
  const close = () => sql.close().finally(() => lock.release());
  try {
    const store = await openServerStore(sql);
    await recoverRuns(store);
    return {
      store,
      close,
      openQueue: (runner) => localQueue(atOnce, (id) => runner.perform(id)),
      async workers({ name, running }, isDraining) {
        const state = isDraining ? "draining" : "working";
        return [{ name, kind: "server", state, capacity: atOnce, running, startedAt, seenAt: Date.now() }];
      },
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Checkpoints and the records of loads know a flow by its path, so all servers must have the project at one. */
async function inCluster(root: string, atOnce: number, options: ClusterOptions): Promise<Backing> {
  const cluster = await (await import("./cluster/cluster.ts")).openCluster("server", atOnce, options);
  const known = await cluster.projectRoot(root);
  if (known === root) return cluster;
  await cluster.close();
  throw new Error(`That store belongs to the project at ${known}. Serve it from that path, or give another database`);
}

export type Server = Awaited<ReturnType<typeof startServer>>;

export async function startServer(options: ServerOptions) {
  const { say, store: address, runs: atOnce = usualRunsAtOnce(), secrets = [] } = options;
  const root = projectRoot(options.project);
  checkExposure(options);
  const backing = await (address === undefined
    ? onOneMachine(root, atOnce)
    : inCluster(root, atOnce, { ...options, store: address }));
  const { store, close: release } = backing;
  try {
    await followStoreChange(root, store, options);
    const core = await openCore({
      ...options,
      ...backing,
      root,
      secrets: secrets.map((place) => resolve(place)),
      address: (): string => http.address,
    });
    const access = new Access(store, options.adminToken);
    if (!(await access.hasCallers())) say(await addFirstAdmin(access, root));
    const http = await listen(core, access, options);
    if (atOnce > 0) core.runner.warmUp();
    await core.start();
    return {
      address: http.address,
      core,
      /** Waits for the runs that are going, and answers requests until they are over. */
      async close(): Promise<void> {
        http.startDraining();
        await core.drain();
        await http.close();
        await release();
      },
    };
  } catch (error) {
    await release();
    throw error;
  }
}
