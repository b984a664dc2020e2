import type { RunRecord } from "../../../shared/run-record.ts";
import { rootRun } from "../../storage/history/folder.ts";
import { flowFiles } from "../../storage/identity/flow-identity.ts";
import type { Executor, RunListener, RunRequest } from "../runs/executor.ts";
import type { RunService } from "../runs/run-service.ts";
import { SupervisedRun } from "../runs/supervised-run.ts";
import type { HostContext } from "./context.ts";
import type { ServiceProcess } from "./processes.ts";
import { isActive } from "../../../shared/run-record.ts";

type LiveRun = SupervisedRun<ServiceProcess<RunService>>;

const GRACE_MILLISECONDS = 750;

/** A flow may be saved or renamed while it runs. */
const withPresentFile = (record: RunRecord) => ({ ...record, file: flowFiles()(record.flowId) ?? record.file });

/** The host's executor, which gives each run a process of its own, and the runs that are still going. */
export class LiveRuns implements Executor {
  readonly #context: HostContext;
  readonly #runs = new Set<LiveRun>();

  constructor(context: HostContext) {
    this.#context = context;
    context.onClose(async () => {
      await Promise.all([...this.#runs].map(stopAndWait));
    });
  }

  start(request: RunRequest, listener: RunListener = {}): LiveRun {
    const run = new SupervisedRun(request, listener, GRACE_MILLISECONDS, (callbacks) =>
      this.#context.processes.start<RunService>("run", callbacks),
    );
    const forget = () => {
      this.#runs.delete(run);
      run.kill();
    };
    this.#runs.add(run);
    run.ended.then(forget, forget);
    return run;
  }

  /** Starts a run that the windows are told of, and resolves with its first record. */
  launch(request: RunRequest): Promise<RunRecord> {
    return new Promise((resolve, reject) => {
      const onProgress = (told: RunRecord) => {
        const record = withPresentFile(told);
        this.#context.emit("runChanged", record);
        resolve(record);
      };
      this.start({ ...request, returnLog: false }, { onProgress }).ended.catch(reject);
    });
  }

  /** Fresher than the history's, which follows once a second. */
  record(run: string): RunRecord | undefined {
    const record = this.#find(run)?.record;
    return record && withPresentFile(record);
  }

  records(): RunRecord[] {
    return [...this.#runs].flatMap(({ record }) => (record && isActive(record) ? withPresentFile(record) : []));
  }

  /** A child run is in its root's process. */
  service(run: string): LiveRun["service"] {
    const live = this.#find(rootRun(run));
    if (!live) throw new Error("The run has ended, or was started by another program");
    return live.service;
  }

  async stop(run: string): Promise<void> {
    const live = this.#find(run);
    if (live) await stopAndWait(live);
  }

  #find(run: string): LiveRun | undefined {
    return [...this.#runs].find(({ record }) => record?.id === run);
  }
}

async function stopAndWait(run: LiveRun): Promise<void> {
  run.stop();
  await run.ended.catch(() => {});
}
