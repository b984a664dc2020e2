import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { tryLock } from "../../connectors/file-systems/local/lock-file.ts";
import { openSqlite, serverFolder } from "../../storage/server/sqlite.ts";
import { openServerStore } from "../../storage/server/store.ts";
import { Access, randomSecret } from "./access.ts";
import type { CoreOptions } from "./core.ts";
import { openCore } from "./core.ts";
import type { HttpOptions } from "./http/listen.ts";
import { checkExposure, listen } from "./http/listen.ts";
import { projectRoot } from "./project/project-root.ts";
import { localQueue } from "./runs/queue.ts";
import { recoverRuns } from "./runs/recover.ts";

export interface ServerOptions extends HttpOptions, Pick<CoreOptions, "say" | "threads" | "memory"> {
  project: string;
  /** How many run at once in this process. */
  runs?: number;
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

export type Server = Awaited<ReturnType<typeof startServer>>;

export async function startServer(options: ServerOptions) {
  const { say, runs: atOnce = Math.max(4, availableParallelism()), secrets = [] } = options;
  const root = projectRoot(options.project);
  checkExposure(options);
  const lock = tryLock(join(serverFolder(root), "lock"));
  if (lock === "busy") throw new Error(`Another server is already serving ${root}`);
  const sql = openSqlite(root);
  async function release() {
    await sql.close();
    if (lock !== "busy") lock.release();
  }
  try {
    const store = await openServerStore(sql);
    await recoverRuns(store);
    const core = await openCore({
      ...options,
      root,
      store,
      secrets: secrets.map((place) => resolve(place)),
      address: (): string => http.address,
      openQueue: (runner) => localQueue(atOnce, (id) => runner.perform(id)),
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
