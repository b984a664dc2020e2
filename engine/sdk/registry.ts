import type { EntryDefinition } from "./entry.ts";
import type { StepDefinition } from "./step.ts";

export interface Registered<Definition> {
  group: string;
  /** The folder of the plugin that adds it. */
  plugin?: string;
  load(): Promise<Definition>;
}

export type Registry<Definition> = Map<string, Registered<Definition>>;

/** Every type of step by its name in flow files. */
export const stepRegistry: Registry<StepDefinition> = new Map();

/** Every type of entry by its name in job files. */
export const entryRegistry: Registry<EntryDefinition> = new Map();

/** Adds the definitions in files named `GROUP/TYPE.ts`. Each is loaded on first use, so a run pays only for those in its flow. */
export function registerFiles<Definition>(
  registry: Registry<Definition>,
  files: Record<string, () => Promise<Definition>>,
): void {
  for (const [file, load] of Object.entries(files)) {
    const [group, name] = file.split("/").slice(-2);
    registry.set(name.replace(/\.ts$/, ""), { group, load });
  }
}
