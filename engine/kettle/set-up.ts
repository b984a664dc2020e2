import { scriptLanguages } from "../compute/script/language.ts";
import { conversionPresets } from "../data/masks/presets.ts";
import { kettlePreset } from "./conversion/preset.ts";
import { keyedTemplates } from "../runtime/nesting/injection.ts";

/** Hands the lower layers what imported flows need at run time: Kettle's conversion rules, and its Java for scripts. */
export function provideKettleRules(): void {
  conversionPresets.set("kettle", kettlePreset);
  keyedTemplates.provide(async (loaded) => (await import("./importer/keyed-template.ts")).keyedTemplate(loaded));
  scriptLanguages.provide({ load: async (dialect) => (await import("./script/languages.ts")).languageOf(dialect) });
}
