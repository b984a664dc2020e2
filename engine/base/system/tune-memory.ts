import { setV8Flag } from "./v8-flags.ts";

let isTuned = false;

/**
 * Suits the process to a long run, which makes and drops megabytes of buffers for every batch beside a small heap.
 * A short run is better left alone: once a flag has changed, Node compiles its own modules without their cache.
 */
export function tuneMemory(): void {
  if (isTuned) return;
  isTuned = true;
  // V8 counts buffers against the heap's headroom, and would mark the whole heap twenty times a second for garbage that
  // young collections free. A full heap, or 64 MB more of buffers, still starts a full collection.
  setV8Flag("--incremental-marking-hard-trigger=1000");
  // glibc returns freed memory to the system, to fault it in again page by page, until it has freed a block this large.
  Buffer.allocUnsafeSlow(31 * 2 ** 20);
}
