import type { Field } from "../../../../shared/fields.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { askFiles } from "../../files/detected-files.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { matchColumns } from "../detection/match-columns.ts";
import { filesToDetect } from "./record-source.ts";
import type { SourceSettings } from "./settings.ts";

const whyNoRename = "finds its columns by name. Rename the field in a Select fields step";

/** For a format whose files state their own fields. */
export const columnsSetting = setting
  .list("Columns", setting.object({ name: setting.newField("Column", { whyNoRename }) }), { placeholder: "All" })
  .default([]);

type Settings = SourceSettings & { fields: { name: string }[] };

/** The chosen fields of the first file, and the way to find them in each file. */
export async function ownFields(
  settings: Settings,
  context: PlanContext,
  describe: (file: ListedFile) => Promise<Field[]>,
) {
  const namesOf = (fields: { name: string }[]) => fields.map(({ name }) => name);
  const fields = await askFiles(settings, context, async () => {
    const first = (await filesToDetect(settings, context)).at(0);
    const all = first ? await describe(first) : [];
    if (!first || settings.fields.length === 0) return all;
    const places = matchColumns(namesOf(settings.fields), namesOf(all), first.label);
    return places.map((place, index) => ({ ...all[place], name: settings.fields[index].name }));
  });
  function placesIn(own: Field[], label: string): number[] {
    const places = matchColumns(namesOf(fields), namesOf(own), label);
    const extra = namesOf(own).filter((_, place) => !places.includes(place));
    if (settings.fields.length > 0 || extra.length === 0) return places;
    throw new Error(
      `${label} has columns that the first file lacks (${extra.join(", ")}). List the columns that you want`,
    );
  }
  return { fields, placesIn };
}
