import type { ConversionRules, PresetName } from "../../../shared/conversion-rules.ts";
import { plainRules } from "../../../shared/conversion-rules.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Conventions } from "../../../shared/flow.ts";
import { defaultConventions } from "../../../shared/flow.ts";

/** A month (`M`), a day (`E`) or another word of a date mask. It is `alone` if it is the whole mask. */
export interface NameForm {
  letter: string;
  long: boolean;
  language: string;
  alone: boolean;
}

/** How a field that has no mask is spelt. */
interface DefaultMasks {
  /** A mask, or the decimals of a number that is otherwise written plainly. */
  number(field: Field): string | { fewestDecimals: number; mostDecimals: number };
  /** Undefined for ISO 8601. */
  time(field: Field): string | undefined;
  boolean(field: Field): string;
  infinity: string;
  notANumber: string;
  /** Respells a name that is written, where the locale data are not today's. */
  dateName?(name: string, form: NameForm): string;
}

export interface ConversionPreset {
  rules: ConversionRules;
  masks: DefaultMasks;
}

const plain: ConversionPreset = {
  rules: plainRules,
  masks: {
    number: ({ type, scale = 0 }) => ({
      fewestDecimals: type === "decimal" ? Math.min(scale, 100) : 0,
      mostDecimals: Infinity,
    }),
    time: () => undefined,
    boolean: () => "true;false",
    infinity: "Infinity",
    notANumber: "NaN",
  },
};

/** `setUpEngine` adds the others. */
export const conversionPresets = new Map<PresetName, ConversionPreset>([["plain", plain]]);

function presetNamed(name: PresetName): ConversionPreset {
  const preset = conversionPresets.get(name);
  if (!preset) throw new Error(`There are no conversion rules called "${name}"`);
  return preset;
}

export const defaultMasksOf = ({ defaultMasks }: ConversionRules) => presetNamed(defaultMasks).masks;

/** All the conventions of a flow that states only some. A rule that it states overrides its preset's. */
export const conventionsOf = (stated: Partial<Conventions> = {}): Conventions => ({
  ...defaultConventions,
  ...presetNamed(stated.conversion ?? "plain").rules,
  ...stated,
});
