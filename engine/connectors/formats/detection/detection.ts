import { counted } from "../../../../shared/run-words.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import type { ActionResult, PlanContext } from "../../../sdk/step.ts";
import { askFiles } from "../../files/detected-files.ts";
import type { FileListSettings } from "../../files/list-files.ts";
import type { Doubt, Remark, Way } from "./detect-type.ts";
import { besideEarlierRuns } from "./earlier-ways.ts";
import type { Sign } from "./signs.ts";

export interface Detected<Found> {
  /** The settings that were found. */
  found: Found;
  doubts: Doubt[];
  remarks: Remark[];
  ways?: (Way | Sign)[];
  /** What only the Detect button tells. */
  notes?: string[];
}

export type Detect<Settings> = (settings: Settings, context: PlanContext) => Promise<Detected<Partial<Settings>>>;

const textOf = (remark: Remark) => (typeof remark === "string" ? remark : remark.message);

/** What a plan takes from a detection. */
const conclusionOf = <Found>({ found, doubts }: Detected<Found>) => ({ found, isCertain: doubts.length === 0 });

/** The settings, with what `detect` finds if they list no fields. */
export async function withDetected<Settings extends FileListSettings & { fields: unknown[]; changedColumns?: string }>(
  settings: Settings,
  context: PlanContext,
  detect: Detect<Settings>,
): Promise<Settings> {
  if (settings.fields.length > 0) return settings;
  const look = async () => besideEarlierRuns(await detect(settings, context), context, settings.changedColumns);
  const { found, doubts, remarks } = await askFiles(settings, context, look, conclusionOf);
  if (doubts.length > 0) throw withFixes(new SettingError(doubts[0].setting, doubts[0].message), doubts[0].fixes);
  for (const remark of remarks) {
    context.warn(
      withFixes(new SettingError("fields", textOf(remark)), typeof remark === "string" ? undefined : remark.fixes),
    );
  }
  if (!found.fields?.length) context.warn("The file holds no rows, so there are no fields", "file");
  return { ...settings, ...found, keepZeros: true, detected: true };
}

/** The Detect button of a reader. */
export const detectAction = <Settings extends { fields: unknown[] }>(detect: Detect<Settings>) => ({
  label: "Detect",
  at: "fields",
  async run(settings: Settings, context: PlanContext): Promise<ActionResult> {
    const { found, doubts, remarks, notes = [] } = await detect({ ...settings, fields: [] }, context);
    const open = doubts.map(({ message }) => `${message}, and detect again. Until then it is text`);
    return {
      settings: { ...found, keepZeros: true },
      message: [`Found ${counted(found.fields?.length ?? 0, "field")}`, ...notes, ...open, ...remarks.map(textOf)].join(
        ". ",
      ),
    };
  },
});
