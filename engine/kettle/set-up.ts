import { scriptLanguages } from "../compute/script/language.ts";
import { conversionPresets } from "../data/masks/presets.ts";
import { entryRegistry, stepRegistry } from "../sdk/registry.ts";
import { kettlePreset } from "./conversion/preset.ts";
import { keyedTemplates } from "../runtime/nesting/injection.ts";

/** Hands the lower layers what imported flows need at run time: Kettle's conversion rules, its Java for scripts, and the way to the user's own Kettle. */
export function provideKettleRules(): void {
  conversionPresets.set("kettle", kettlePreset);
  keyedTemplates.provide(async (loaded) => (await import("./importer/keyed-template.ts")).keyedTemplate(loaded));
  scriptLanguages.provide({ load: async (dialect) => (await import("./script/languages.ts")).languageOf(dialect) });
  stepRegistry.set("kettle", { group: "flow", load: async () => (await import("./bridge/step.ts")).default });
  entryRegistry.set("kettle", { group: "control", load: async () => (await import("./bridge/entry.ts")).default });
}
