import { hopKeys } from "./hop-keys.ts";
import type { KeyTable } from "./kettle-keys.ts";
import { kettleKeys } from "./kettle-keys.ts";
import type { MappingContext } from "../mapping/mapping.ts";

type Dialect = MappingContext["dialect"];

/** Where an injection key puts its values in a step's tags. */
export interface InjectionKey {
  key: string;
  /** The path of the tag that is repeated for each row, or "" for a single value. */
  list: string;
  /** The path of the value's tag, from the step or the repeated tag. `.` is the repeated tag itself. */
  path: string;
  isFlag: boolean;
}

/** Types that take the keys of another. */
const sameKeys = new Map([
  ["flatterner", "flattener"],
  ["scriptvalue", "scriptvaluemod"],
  ["textfileinput2", "textfileinput"],
  ["textfileoutputlegacy", "textfileoutput"],
  ["typeexitexcelwritertransform", "typeexitexcelwriterstep"],
]);

const keysIn = (lists: KeyTable[string]): InjectionKey[] =>
  Object.entries(lists).flatMap(([list, entries]) =>
    entries.split(/\s+/).map((entry) => {
      const [key, path = key] = entry.replace(/\?$/, "").split("=");
      return { key, list, path, isFlag: entry.endsWith("?") };
    }),
  );

const tablesOf = (dialect: Dialect) => (dialect === "hop" ? [hopKeys, kettleKeys] : [kettleKeys]);

/** The keys of a type of step. Hop's come first, and Kettle's serve for the files of earlier Hops. */
export function keysOf(type: string, dialect: Dialect): InjectionKey[] {
  const ids = [type.toLowerCase(), sameKeys.get(type.toLowerCase())];
  return tablesOf(dialect)
    .flatMap((table) => Object.entries(table))
    .flatMap(([id, lists]) => (ids.includes(id.toLowerCase()) ? keysIn(lists) : []));
}

/** Older versions name a key by its tag, so that is tried last. */
export function findKey(keys: InjectionKey[], wanted: string): InjectionKey | undefined {
  const isWanted = (name: string) => name.toLowerCase() === wanted.toLowerCase();
  return (
    keys.find(({ key }) => key === wanted) ??
    keys.find(({ key }) => isWanted(key)) ??
    keys.find(({ path }) => isWanted(path))
  );
}

/** Whether any type of step has this key. */
export const isKnownKey = (key: string, dialect: Dialect) =>
  tablesOf(dialect).some((table) => Object.values(table).some((lists) => findKey(keysIn(lists), key)));
