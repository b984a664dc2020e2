import { resolve } from "node:path";
import { readSecrets } from "../../../base/secret-files.ts";
import { millisecondsIn } from "../../../base/system/wait.ts";
import { Chore } from "../chore.ts";
import { Versions } from "../project/versions.ts";
import { usualRunsAtOnce } from "../runs/queue.ts";
import { Runner } from "../runs/runner.ts";
import type { ClusterOptions } from "./cluster.ts";
import { openCluster } from "./cluster.ts";

export type WorkerOptions = ClusterOptions & { runs?: number; secrets?: string[]; memory?: number };

/** Takes runs, and parts of runs, from a store. It may be started before any server. */
export async function startWorker(options: WorkerOptions) {
  const { say, runs: atOnce = usualRunsAtOnce() } = options;
  const secrets = (options.secrets ?? []).map((place) => resolve(place));
  // A place that cannot be read is better refused now than by the first run.
  readSecrets(process.cwd(), secrets);
  const cluster = await openCluster("worker", atOnce, options);
  const { store, sharing } = cluster;
  let working: { versions: Versions; runner: Runner } | undefined;

  const chore = new Chore("Reading the project", say, async () => {
    if (working) await working.versions.removeUnused();
    else {
      const root = await cluster.projectRoot();
      if (root === undefined) return 250;
      const versions = new Versions(store, root);
      const runner = new Runner({ ...options, store, versions, secrets, sharing, onEnd() {} });
      runner.warmUp();
      cluster.openQueue(runner);
      working = { versions, runner };
      say(`Taking the runs of ${root}, ${atOnce} at once`);
    }
    return millisecondsIn.hours;
  });
  chore.wake();

  return {
    name: sharing.name,
    stopAll: () => working?.runner.stopAll(),
    /** Takes nothing more, and waits for what is going. */
    async close(): Promise<void> {
      await chore.stop();
      await cluster.close();
    },
  };
}
