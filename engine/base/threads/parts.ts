import type { Thread } from "./thread.ts";

type Functions<Given> = { [Name in keyof Given]: (...values: never[]) => unknown };

/** A share of a run that some worker does. It is called as a thread is, and calls wait until a worker has taken it. */
export interface Part<Theirs extends Functions<Theirs>> extends Pick<Thread<Theirs>, "call"> {
  /** Ends it wherever it is. Its calls are no longer answered, so it commits nothing more. */
  end(): Promise<void>;
  /** For one that has done its work. The worker may use its process again. */
  release(): void;
}

export type PartKind = "transformation" | "replicate";

/** How a part came to its end. It is `done` if it had finished its work. */
export type PartEnd = { how: "done" | "ended" } | { how: "lost" | "failed"; reason: string };

export type StartPart = <Theirs extends Functions<Theirs>>(kind: PartKind, ours: object) => Part<Theirs>;

/** The worker that had a part has died, or is cut off. */
export class LostPartError extends Error {}

/** So often a run, or a part of one, is given to a worker. */
export const MOST_ATTEMPTS = 3;

/** `start` is set on the main thread of a run in a cluster. */
export const parts: { start?: StartPart } = {};
