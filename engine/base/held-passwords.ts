// Passwords that were given in the window where there is no keychain. They are only ever in memory.
import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";

/** By keychain account. */
export type HeldPasswords = ReadonlyMap<string, string>;

const KEY = "samovar.heldPasswords";

export const heldPasswords = (): HeldPasswords => (getEnvironmentData(KEY) as HeldPasswords | undefined) ?? new Map();

/** Threads that start later inherit them. Programs that a flow runs do not, as they would an environment variable. */
export const setHeldPasswords = (passwords: HeldPasswords) => setEnvironmentData(KEY, passwords);
