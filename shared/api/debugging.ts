import type { Field } from "../fields.ts";
import type { Settings } from "../flow.ts";
import type { Draft } from "./design.ts";
import type { Breakpoint, DebugSettings, Resumption, Trace, TraceQuery } from "../debug.ts";
import type { OfferedRemedy } from "../rejects.ts";
import type { Rename } from "../renames.ts";
import type { RunInputs } from "../run.ts";
import type { FlowDocument } from "./document.ts";

/** The debugger of a run that was started with `debug`, and traces. */
export interface DebuggingApi {
  /** A flow's breakpoints. They are the user's own, so they are kept in the data folder and not in the flow. */
  debugSettings(file: string): Promise<DebugSettings>;
  saveDebugSettings(file: string, settings: DebugSettings, window?: string): Promise<void>;
  /** Rejects if its condition is not valid for rows with these fields. */
  checkBreakpoint(draft: Draft, breakpoint: Breakpoint, fields: Field[]): Promise<void>;
  /** A condition that means the same after these renamings of its fields and parameters. */
  renameInCondition(condition: string, renames: Rename[]): Promise<string>;
  configureDebug(run: string, settings: DebugSettings): Promise<void>;
  resumeRow(run: string, pause: number, resumption: Resumption): Promise<void>;
  /** Goes on until the next row reaches a step. */
  nextRow(run: string, step: string): Promise<void>;
  /** Rejects if the step that holds the row could not go on with these settings. */
  checkPauseSettings(run: string, settings: Settings): Promise<void>;
  /** What would cure the paused row. */
  pauseRemedies(run: string): Promise<OfferedRemedy[]>;
  /** Replays the flow, as it was in `run` if one is given. A newer trace ends one that is still under way. */
  traceRows(query: TraceQuery, document: FlowDocument, inputs: RunInputs, run?: string): Promise<Trace>;
  cancelTrace(): Promise<void>;
}
