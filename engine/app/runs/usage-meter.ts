import type { Usage } from "../../../shared/performance.ts";
import { spilledBytes } from "../../data/spill-file.ts";

/** Measures what the process uses while a run lasts. Runs that share a process also share these figures. */
export class UsageMeter {
  readonly #processorBefore = process.cpuUsage();
  readonly #spilledBefore = spilledBytes();
  #mostMemory = 0;
  #final: Usage | undefined;

  get usage(): Usage {
    if (this.#final) return this.#final;
    const memory = process.memoryUsage.rss();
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
