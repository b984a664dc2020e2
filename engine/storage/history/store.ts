import { folderStore } from "./folder-store.ts";
import type { RunStore } from "./run-store.ts";

/** The store of this process. Everything outside this folder reaches the history through it. */
export const runStore: RunStore = folderStore;
