// A table that goes by keys keeps the last row that it gets of each. So a file that is loaded late could undo a newer one.
import { dirname } from "node:path";
import { findField } from "../../../../shared/fields.ts";
import type { Position } from "../../../sdk/position.ts";
import type { FileFact } from "../../files/file-facts.ts";
import type { RecordConverter } from "../records/typed-records.ts";
import type { SoundTable } from "./inspect-file.ts";
import type { Loaded } from "./ledger.ts";
import type { DropSettings } from "./settings.ts";
import type { Keyed } from "../../../sdk/environment/run-scope.ts";

/** A target's key, and the loaded files that are newer than some file and may have had its keys. */
export interface Rivals {
  target: string;
  /** The places of the key's fields among the step's. */
  key: number[];
  /** The other fields of the key, which later steps make. */
  madeLater: string[];
  /** The fields that leave a row of the target as it is. */
  keptFields: string[];
  files: Loaded[];
}

/** What a fact in a key says of a file, where it keeps the rows of files apart. */
const FACTS: Partial<Record<FileFact, (label: string) => string>> = {
  folder: dirname,
  name: (label) => label.split("/").at(-1)!,
  path: (label) => label,
  url: (label) => label,
};

/** The fields that a row must share with another to replace it. */
export const replacingKey = ({ keyFields, history }: Partial<Keyed>) => keyFields?.concat(history?.dateField ?? []);

export function rivalsOf(label: string, newer: Loaded[], targets: Position["targets"], settings: DropSettings) {
  const { fields, fileFields } = settings;
  const facts = fileFields.map(({ name }) => ({ name, type: "text" as const }));
  return (targets ?? []).flatMap(({ label: target, keptFields = [], ...keyed }): Rivals[] => {
    const keyFields = replacingKey(keyed);
    if (!keyFields) return [];
    const factOf = (name: string) => FACTS[fileFields[findField(facts, name)]?.value];
    const names = keyFields.filter((name) => !factOf(name));
    const key = names.map((name) => findField(fields, name)).filter((at) => at >= 0);
    const madeLater = names.filter((name) => findField(fields, name) < 0);
    const files = newer.filter((each) =>
      keyFields.every((name) => factOf(name)?.(each.label) === factOf(name)?.(label)),
    );
    return files.length > 0 ? [{ target, key, madeLater, keptFields, files }] : [];
  });
}

/** The latest of the files that came after these tables to have other rows under their keys. One that is gone may have. */
export async function findChanger(
  tables: SoundTable[],
  { key, files }: Rivals,
  converter: (table: SoundTable) => RecordConverter,
  tablesOf: (loaded: Loaded) => Promise<SoundTable[] | undefined>,
): Promise<Loaded | undefined> {
  const open = await keysIn(tables, key, converter);
  const same = new Set(tables.flatMap(({ sums }) => [...sums.hashes()]));
  for (const file of files.toReversed()) {
    if (open.size === 0) break;
    const others = await tablesOf(file);
    if (!others || [...(await keysIn(others, key, converter, same))].some((each) => open.has(each))) return file;
    for (const each of await keysIn(others, key, converter)) open.delete(each);
  }
  return undefined;
}

/** The keys of the rows whose key fields can be read, each as one text. Rows whose hashes are in `except` do not count. */
export async function keysIn(
  tables: SoundTable[],
  key: number[],
  converter: (table: SoundTable) => RecordConverter,
  except?: Set<number>,
) {
  const keys = new Set<string>();
  for (const table of tables) {
    const convert = converter(table);
    let passed = 0;
    for await (const part of table.parts()) {
      const all = convert.read(part.table).typed(() => {});
      const columns = key.map((at) => all[at]).map((column) => (typeof column === "function" ? column() : column));
      for (let row = 0; row < part.table.numbers.length; row++) {
        if (except?.has(table.sums.hashOf(passed++))) continue;
        const values = columns.map((column) => column.get(row));
        if (values.length === 0 || values.some((value) => value !== null)) keys.add(values.join("\0"));
      }
    }
  }
  return keys;
}
