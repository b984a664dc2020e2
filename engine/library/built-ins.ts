import type { EntryDefinition } from "../sdk/entry.ts";
import { entryRegistry, registerFiles, stepRegistry } from "../sdk/registry.ts";
import type { StepDefinition } from "../sdk/step.ts";

/** Samovar's own steps and entries are found by listing their folders when it is built. */
export function registerBuiltIns(): void {
  registerFiles(
    stepRegistry,
    import.meta.glob<StepDefinition>(["./steps/*/*.ts", "!**/*.test.ts"], { import: "default" }),
  );
  registerFiles(
    entryRegistry,
    import.meta.glob<EntryDefinition>(["./entries/*/*.ts", "!**/*.test.ts"], { import: "default" }),
  );
}
