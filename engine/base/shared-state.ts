// In a cluster, runs and checkpoints live in the store. A process works on copies of them, in a folder of its own.
import { AsyncLocalStorage } from "node:async_hooks";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import { homeFolder } from "./home.ts";

const KEY = "samovar.stateFolder";

/** How the copies are brought up to date, and stored. */
export interface SharedState {
  /**
   * Brings a run's folder here. Gives the id that it is kept under, which is another if it went on elsewhere.
   * `isBrief` allows it to leave out the log and the rows, which may be large.
   */
  fetch(run: string, isBrief?: boolean): Promise<string>;
  /** The same for all of a flow's runs that are going. */
  fetchRunning(flowId: string): Promise<void>;
  /** The runs of a transformation that read its whole input, on any machine. */
  fullRuns(flowId: string): Promise<{ id: string; startedAt: number }[]>;
  /** Ends once the store has all that has been written here. */
  save(): Promise<void>;
  remove?(run: string): Promise<void>;
}

let shared: SharedState | undefined;
const chosen = new AsyncLocalStorage<string>();

export const copiesFolder = () => chosen.getStore() ?? (getEnvironmentData(KEY) as string | undefined);

/** The folder holds for the threads that this process starts later too. */
export function shareState(folder: string | undefined, state?: SharedState): void {
  setEnvironmentData(KEY, folder!);
  shared = state;
}

/** Has `work` read and write the copies in another folder, as they are. */
export const inStateFolder = <Result>(folder: string, work: () => Result) => chosen.run(folder, work);

export const sharedState = () => (chosen.getStore() ? undefined : shared);

export const isStateCopied = () => copiesFolder() !== undefined;

/** Where runs, checkpoints and the notes of commits are written. */
export const stateFolder = () => copiesFolder() ?? homeFolder();
