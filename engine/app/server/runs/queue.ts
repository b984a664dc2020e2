import { availableParallelism } from "node:os";

export const usualRunsAtOnce = () => Math.max(4, availableParallelism());

/** Gets each run that is ready to a `Runner`, in this process or another. The store says what the run is. */
export interface RunQueue {
  /** Whether every run is done by this process, which alone can be handed a password. */
  readonly isLocal: boolean;
  /** Adding a run again does no harm, since only one runner can claim it. */
  add(id: string): Promise<void>;
  /** Takes no more runs, and resolves when those that this process has are over. The others stay queued. */
  drain(): Promise<void>;
}

/** The queue of one machine. After a restart it is filled again from the store. */
export function localQueue(atOnce: number, perform: (id: string) => Promise<void>): RunQueue {
  const waiting = new Set<string>();
  const going = new Set<Promise<void>>();
  let isDraining = false;

  function startNext(): void {
    for (const id of waiting) {
      if (isDraining || going.size >= atOnce) return;
      waiting.delete(id);
      const run = perform(id).finally(() => {
        going.delete(run);
        startNext();
      });
      going.add(run);
    }
  }

  return {
    isLocal: true,
    async add(id) {
      waiting.add(id);
      startNext();
    },
    async drain() {
      isDraining = true;
      await Promise.all(going);
    },
  };
}
