import type { Remote } from "../../../../shared/channel.ts";
import type { JobStart } from "../../../../shared/job.ts";
import type { SharedState } from "../../../base/shared-state.ts";
import { shareState } from "../../../base/shared-state.ts";
import { parts } from "../../../base/threads/parts.ts";
import type { PinnedVersion } from "../../../storage/repositories/pinned-version.ts";
import { pinVersion } from "../../../storage/repositories/pinned-version.ts";
import { parseFlow } from "../../../storage/repositories/flow-file.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import type { RunRequest, Supervisor } from "../../runs/executor.ts";
import { mayGoOnElsewhere } from "../../runs/going-on.ts";
import type { Run } from "../../runs/run-flow.ts";
import type { LocalOptions } from "../../runs/run-request.ts";
import type { WorkerOfParts } from "../../runs/spread-parts.ts";
import { spreadParts } from "../../runs/spread-parts.ts";
import createRunService from "./run.ts";

export type ServedRunService = ReturnType<typeof createService>;

/** What a worker of a cluster offers a run. */
export interface WorkerOfRun extends Omit<SharedState, "remove"> {
  /** Fails if the worker has lost the run. `mayGoOn` says whether another could take it on after this commit. */
  beforeCommit(mayGoOn: boolean): Promise<void>;
}

interface Share {
  /** For the copies of its history and checkpoints. */
  folder: string;
  /** So many workers have had the run before. */
  lostAttempts: number;
}

/** One run for a server, which starts this process ahead of the request. */
export default function createService(
  server: Remote<Supervisor & WorkerOfRun & WorkerOfParts>,
  serverGone: AbortSignal,
) {
  // A signal for the server may reach its whole process group. The server decides what happens to its runs.
  process.on("SIGTERM", () => {});
  // The first file that is parsed takes far longer than the next.
  parseProject("samovar: 1");
  parseFlow("samovar: 1\nsteps: [{ name: A, type: dummy }]", "warm.transform.yaml");
  const local: LocalOptions = {};
  const service = createRunService(server, serverGone, local);
  const spread = spreadParts(server);
  let start: JobStart;

  function joinCluster({ folder, lostAttempts }: Share): void {
    let run: Run;
    shareState(folder, {
      fetch: (id) => server.fetch(id),
      fetchRunning: (flowId) => server.fetchRunning(flowId),
      fullRuns: (flowId) => server.fullRuns(flowId),
      save: () => server.save(),
    });
    parts.start = spread.start;
    local.beforeCommit = () =>
      server.beforeCommit(
        !run.environment!.commits.wouldRepeatEffects && mayGoOnElsewhere(run.flow, run.record, start),
      );
    local.onRun = (begun) => {
      run = begun;
      const warn = () => run.runLog.logger.warn("The worker that had this run died or was cut off, so it goes on here");
      // The run's log opens a moment after it is made.
      if (lostAttempts > 0) queueMicrotask(warn);
    };
  }

  return {
    ...service,
    ...spread.service,
    run(request: RunRequest, wantsLog: boolean) {
      start = request;
      return service.run(request, wantsLog);
    },
    prepare(version: PinnedVersion, secrets: Record<string, string>, share?: Share) {
      if (share) joinCluster(share);
      pinVersion(version);
      Object.assign(process.env, secrets);
    },
  };
}
