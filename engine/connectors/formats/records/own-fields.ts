import type { Field } from "../../../../shared/fields.ts";
import { widerField } from "../../../data/widen.ts";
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

/** A field as one file states it. An `empty` one has no values there, and so no type that counts. */
export type OwnField = Field & { empty?: boolean };

const namesOf = (fields: { name: string }[]) => fields.map(({ name }) => name);

function widest(own: OwnField[]): Field {
  const typed = own.filter(({ empty }) => !empty);
  const { empty: _, ...field }: OwnField = typed.length > 0 ? typed.reduce(widerField) : own[0];
  return field;
}

/** The fields of the files in turn, each in the order of `names`. A file that does not have them fails when it is read. */
async function* matched(files: ListedFile[], names: string[], describe: (file: ListedFile) => Promise<OwnField[]>) {
  for (const file of files) {
    try {
      const own = await describe(file);
      yield matchColumns(names, namesOf(own), file.label).map((place) => own[place]);
    } catch {
      continue;
    }
  }
}

/**
 * The chosen fields of the first file, with types that hold the values of all files, and the way to find them in each.
 * `describing` does its work with a way to describe a file.
 */
export async function ownFields(
  settings: Settings,
  context: PlanContext,
  describing: (work: (describe: (file: ListedFile) => Promise<OwnField[]>) => Promise<Field[]>) => Promise<Field[]>,
) {
  const fields = await askFiles(settings, context, () =>
    describing(async (describe) => {
      const [first, ...others] = await filesToDetect(settings, context);
      if (!first) return [];
      const all = await describe(first);
      const names = namesOf(settings.fields.length > 0 ? settings.fields : all);
      const found = matchColumns(names, namesOf(all), first.label).map((place) => [all[place]]);
      for await (const own of matched(others, names, describe)) own.forEach((field, index) => found[index].push(field));
      return found.map((own, index) => ({ ...widest(own), name: names[index] }));
    }),
  );
  function placesIn(own: { name: string }[], label: string): number[] {
    const places = matchColumns(namesOf(fields), namesOf(own), label);
    const extra = namesOf(own).filter((_, place) => !places.includes(place));
    if (settings.fields.length > 0 || extra.length === 0) return places;
    throw new Error(
      `${label} has columns that the first file lacks (${extra.join(", ")}). List the columns that you want`,
    );
  }
  return { fields, placesIn };
}
