import type { FlowDocument } from "../../../shared/api/document.ts";
import type { RetriedRows, StartOptions } from "../../../shared/api/runs.ts";
import type { FlowKind } from "../../../shared/flow.ts";
import type { LogLine, RunInputs, RunStatus } from "../../../shared/run.ts";
import type { RunRecord } from "../../../shared/run-record.ts";
import type { DraftClaim } from "../../connectors/file-systems/local/leftovers.ts";
import type { RunOptions } from "../../runtime/transformations/flow-run.ts";

/** What to run. With a `kind`, a flow of the other kind is refused. */
export type RequestedFlow =
  | { file: string; kind?: FlowKind }
  | { repository: string; directory: string; name: string; kind?: FlowKind }
  | { document: FlowDocument }
  | { actionSequence: string; repository?: string };

/** All that a run needs, as plain JSON, so that it can be sent to another thread, process or machine. */
export interface RunRequest
  extends
    RunInputs,
    StartOptions,
    Pick<RunOptions, "id" | "monitor" | "threads" | "memory" | "logFile" | "returnLog" | "refusesMisspelt"> {
  flow: RequestedFlow;
  /** Sends on these rows, in place of the flow's own input. */
  retry?: RetriedRows;
}

export interface RunListener {
  onLog?(line: LogLine): void;
  /** When the run has started, a few times a second after that, and when it has ended. */
  onProgress?(record: RunRecord): void;
}

/** What the thread or process that has a run tells the one that watches over it. */
export interface Supervisor extends Required<RunListener> {
  onClaim(claim: DraftClaim): void;
}

export interface RunEnd {
  status: RunStatus;
  /** False if the flow was refused before anything ran. */
  started: boolean;
  record: RunRecord;
  /** The `RunResult` as JSON. Monitored rows cross to another thread far faster so. */
  resultJson: string;
  /** It did not stop when asked, and was given up. */
  forced?: boolean;
}

export interface RunHandle {
  /** Rejects only if no run began, as when the flow does not open. */
  readonly ended: Promise<RunEnd>;
  /** Asks the run to stop and roll back, and ends it by force if it has not after a while. */
  stop(): void;
  /** Ends it by force at once. */
  kill(): void;
}

/** Runs requests somewhere that can be watched and ended from here, whatever the flow does. */
export interface Executor {
  start(request: RunRequest, listener?: RunListener): RunHandle;
}
