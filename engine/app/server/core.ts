import { readSecrets } from "../../base/secret-files.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import type { ServerStore } from "../../storage/server/store.ts";
import { Alerts } from "../alerts/alerts.ts";
import { projectEnvironment } from "../alerts/project-environment.ts";
import type { WorkerView } from "../../../shared/server-api.ts";
import type { Say } from "./chore.ts";
import { Chore } from "./chore.ts";
import { ServedProject } from "./project/served-project.ts";
import { Versions } from "./project/versions.ts";
import { removeOld } from "./retention.ts";
import type { RunQueue } from "./runs/queue.ts";
import type { RunnerOptions } from "./runs/runner.ts";
import { Runner } from "./runs/runner.ts";
import { Runs } from "./runs/runs.ts";
import { Arrivals } from "./scheduling/arrivals.ts";
import { Scheduler } from "./scheduling/scheduler.ts";

export interface CoreOptions extends Pick<RunnerOptions, "threads" | "memory" | "sharing"> {
  /** The project's folder or SQLite file. */
  root: string;
  store: ServerStore;
  openQueue(runner: Runner): RunQueue | Promise<RunQueue>;
  /** Files and folders of variables, beside the project's `.env`. */
  secrets: string[];
  /** Where it listens, once it does. */
  address(): string | undefined;
  say: Say;
  workers(runner: Runner, isDraining: boolean): Promise<WorkerView[]>;
}

const SECOND = 1000;

/** Looking through a large project, or a full folder, takes about a twentieth of the time. */
async function paced(work: () => Promise<void>): Promise<number> {
  const started = performance.now();
  await work();
  return Math.min(30 * SECOND, Math.max(SECOND, 20 * (performance.now() - started)));
}

export type Core = Awaited<ReturnType<typeof openCore>>;

/** A server without its HTTP: the project, runs, schedules and alerts, and the chores that keep them going. */
export async function openCore(options: CoreOptions) {
  const { root, store, secrets, address, say } = options;
  const versions = new Versions(store, root);
  const project = new ServedProject(root, store, versions, say);
  await project.refresh();
  const current = () => ({ folder: project.repository.folder, settings: project.settings });
  const secretsNow = () => readSecrets(project.repository.folder, secrets);
  // A place that cannot be read is better refused now than by the first run.
  secretsNow();

  const runner = new Runner({ ...options, versions, onEnd: () => runs.onChange() });
  const queue = await options.openQueue(runner);
  const runs = new Runs(store, project, queue, runner);
  const alerts = new Alerts({ store, project: current, secrets, address, say });
  const scheduler = new Scheduler(store, project, runs, alerts);
  const arrivals = new Arrivals(
    store,
    scheduler,
    (schedule) => projectEnvironment(current(), secretsNow(), schedule),
    say,
  );

  /** Raises the alerts of the runs that have ended, and queues what follows them, once and together. */
  async function settle(): Promise<void> {
    const ended = "WHERE settled = 0 AND held = 0 AND status NOT IN ('queued', 'running')";
    if ((await store.runs.count(ended)) === 0) return;
    await store.sql.transaction(async () => {
      for (const run of await store.runs.select(`${ended} ORDER BY ended_at`)) {
        await store.runs.update({ settled: true }, "WHERE id = ?", run.id);
        await alerts.runEnded(run);
        if (run.status === "success") await scheduler.fireAfter(run);
      }
    });
  }

  const chores = {
    project: new Chore("Reading the project", say, () => paced(() => project.refresh())),
    times: new Chore("Firing schedules", say, async () => {
      const next = await scheduler.tick(Date.now());
      await scheduler.noteLateRuns(Date.now());
      // The clock may be set, or the machine put to sleep, during a longer wait.
      return Math.min(SECOND, next - Date.now());
    }),
    files: new Chore("Looking for files", say, () =>
      paced(() => arrivals.look(project.settings.schedules ?? {}, Date.now())),
    ),
    runs: new Chore("Queueing runs", say, async () => {
      await settle();
      await runs.release();
      return SECOND;
    }),
    alerts: new Chore("Sending alerts", say, async () => {
      const next = (await alerts.deliver()) ?? Infinity;
      return Math.min(5 * SECOND, next - Date.now());
    }),
    retention: new Chore("Removing old runs", say, async () => {
      if (await removeOld(store, project.settings.server)) return SECOND;
      await versions.removeUnused();
      return 10 * millisecondsIn.minutes;
    }),
  };

  return {
    store,
    versions,
    project,
    runner,
    runs,
    scheduler,
    secrets: secretsNow,
    workers: (isDraining: boolean) => options.workers(runner, isDraining),
    problems: () => [...project.state.problems, ...arrivals.problems],

    async start(): Promise<void> {
      project.onChange = () => {
        chores.times.wake();
        chores.runs.wake();
      };
      runs.onChange = () => chores.runs.wake();
      alerts.onRaised = () => chores.alerts.wake();
      await runs.requeue();
      for (const chore of Object.values(chores)) chore.wake();
    },

    /** Starts nothing more, and waits for the runs that are going. What is queued stays so for the next server. */
    async drain(): Promise<void> {
      const { runs: settling, alerts: sending, ...starting } = chores;
      await Promise.all([queue.drain(), ...Object.values(starting).map((chore) => chore.stop())]);
      await Promise.all([settling.stop(), sending.stop()]);
      await settle();
      await alerts.deliver();
      runner.close();
    },
  };
}
