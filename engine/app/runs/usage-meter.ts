import type { Usage } from "../../../shared/performance.ts";
import { spilledBytes } from "../../data/spill-file.ts";

/** Asking the system for the memory reads a file, and a loop may start hundreds of runs a second. */
const FRESH_MILLISECONDS = 20;
let lastLook = { at: -Infinity, memory: 0 };

function residentMemory(): number {
  const at = performance.now();
  if (at - lastLook.at > FRESH_MILLISECONDS) lastLook = { at, memory: process.memoryUsage.rss() };
  return lastLook.memory;
}

/** Measures what the process uses while a run lasts. Runs that share a process also share these figures. */
export class UsageMeter {
  readonly #processorBefore = process.cpuUsage();
  readonly #spilledBefore = spilledBytes();
  #mostMemory = 0;
  #final: Usage | undefined;

  get usage(): Usage {
    if (this.#final) return this.#final;
    const memory = residentMemory();
    const { user, system } = process.cpuUsage(this.#processorBefore);
    this.#mostMemory = Math.max(this.#mostMemory, memory);
    return {
      memory,
      mostMemory: this.#mostMemory,
      spilled: spilledBytes() - this.#spilledBefore,
      processor: Math.round((user + system) / 1000),
    };
  }

  stop(): void {
    this.#final = this.usage;
  }
}
