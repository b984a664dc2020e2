import type { Pause, Resumption } from "../../../shared/debug.ts";
import type { Breakpoints } from "./breakpoints.ts";

export interface Hold {
  pause: Omit<Pause, "id" | "otherSettings">;
  /** Makes the user's edits, or throws and makes none. */
  apply(resumption: Resumption): Promise<void>;
}

/** The debugger, as a step that it watches sees it. */
export interface DebugControl {
  breakpoints: Breakpoints;
  pauseOnFailure: boolean;
  ready(): Promise<void>;
  /** Returns once the user has gone on. */
  hold(hold: Hold): Promise<void>;
}
