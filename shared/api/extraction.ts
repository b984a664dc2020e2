import type { Flow, Note } from "../flow.ts";
import type { Draft } from "./design.ts";

export interface Extraction {
  /** With `step`, which runs `child`, in place of the extracted steps. */
  flow: Flow;
  child: Flow;
  step: string;
  /** What the user should know. */
  note?: string;
}

export interface Inlining {
  flow: Flow;
  /** The steps that were added. They and the notes still have the places, if any, that they had in their own flow. */
  steps: string[];
  notes: Note[];
}

/** Neither call saves anything. Each fails with the reason where the flow's results could change. */
export interface ExtractionApi {
  /** The new transformation will be at `file`, in the same folder as the flow. */
  extractSteps(draft: Draft, steps: string[], file: string): Promise<Extraction>;
  inlineStep(draft: Draft, step: string): Promise<Inlining>;
}
