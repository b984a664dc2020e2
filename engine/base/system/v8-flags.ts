import { setFlagsFromString } from "node:v8";
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

const EMBEDDED = "samovar: embedded";

/** Says whether this process is another application's. The threads that it starts from now on know it too. */
export const setEmbedded = (isEmbedded: boolean) => setEnvironmentData(EMBEDDED, isEmbedded);

const flagsSet = new Set<string>();

/** V8's flags hold for a whole process, so those of an application that embeds Samovar are left alone. */
export function setV8Flag(flag: string): void {
  if (flagsSet.has(flag) || getEnvironmentData(EMBEDDED)) return;
  flagsSet.add(flag);
  setFlagsFromString(flag);
}
