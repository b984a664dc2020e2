import { findField } from "../../../shared/fields.ts";
import { ALL } from "../../../shared/lineage.ts";
import type { Dataset } from "./datasets.ts";

export { ALL };

/** A step or entry of a flow. */
export interface Place {
  file: string;
  step: string;
}

/** A column of a table, file or service that values are read from. */
export interface Source {
  dataset: Dataset;
  column: string;
  reader: Place;
  /** The values are worked out from it, and are no plain copy. */
  isDerived?: boolean;
}

/** Where values come from. With no sources and no doubt, they are constants or are generated. */
export interface Origin {
  sources: Source[];
  /** Why some or all of the origin is unknown. */
  doubt?: string;
  /** With a doubt: the columns that cannot be ruled out. */
  maybe: Source[];
  /** The steps that made, changed or renamed the values. `HERE` stands for the one that is being traced. */
  steps: Place[];
}

export interface Column extends Origin {
  name: string;
  /** Only on `ALL`: the names, in lower case, that it does not stand for. */
  except?: string[];
}

export const HERE: Place = { file: "", step: "" };

export const isRest = (column: Column) => column.except !== undefined;
export const isOpen = (columns: Column[]) => columns.some(isRest);
export const unique = <Item>(items: Item[]) => [...new Set(items)];

const keyOf = ({ dataset, column, reader, isDerived }: Source) =>
  [dataset.key, column.toLowerCase(), reader.file, reader.step, isDerived].join("\0");

const distinct = (sources: Source[]) =>
  sources.length < 2 ? sources : [...new Map(sources.map((source) => [keyOf(source), source])).values()];

/** A column whose values are each taken from one of these. */
export function merged(name: string, origins: Origin[]): Column {
  return {
    name,
    sources: distinct(origins.flatMap(({ sources }) => sources)),
    doubt: origins.find(({ doubt }) => doubt)?.doubt,
    maybe: distinct(origins.flatMap(({ maybe }) => maybe)),
    steps: unique(origins.flatMap(({ steps }) => steps)),
  };
}

/** A new column with the same values. */
export const copied = (name: string, ...origins: Origin[]) => merged(name, [...origins, made(name)]);

/** A column whose values come from no other. */
export const made = (name: string): Column => ({ name, sources: [], maybe: [], steps: [HERE] });

/** A column whose values are worked out from these. */
export function derived(name: string, ...origins: Origin[]): Column {
  const worked = (origin: Origin) => ({
    ...origin,
    sources: origin.sources.map((source) => ({ ...source, isDerived: true })),
  });
  return copied(name, ...origins.map(worked));
}

/** A column that may or may not come from these. */
export function unknown(name: string, doubt: string, ...origins: Origin[]): Column {
  const { sources, maybe, steps } = copied(name, ...origins);
  return { name, sources: [], doubt, maybe: distinct([...sources, ...maybe]), steps };
}

/** Rows of which not even the names are known. */
export const unknownRows = (doubt: string, ...origins: Origin[]): Column[] => [
  { ...unknown(ALL, doubt, ...origins), except: [] },
];

export const readFrom = (dataset: Dataset, column: string, reader: Place, name = column): Column => ({
  ...made(name),
  sources: [{ dataset, column, reader }],
  ...(column === ALL && { except: [] }),
});

/** One of the columns that `rest` stands for. */
export function named(rest: Column, name: string): Column {
  const pick = (source: Source) => (source.column === ALL && !source.isDerived ? { ...source, column: name } : source);
  return { ...rest, name, except: undefined, sources: rest.sources.map(pick), maybe: rest.maybe.map(pick) };
}

/** The columns that a name may mean: the one that has it, or else those that `ALL` may hide. */
export function candidates(columns: Column[], name: string): Column[] {
  const own = columns[findField(columns, name)] as Column | undefined;
  if (own) return [own];
  const lowered = name.toLowerCase();
  return columns.filter(({ except }) => except && !except.includes(lowered)).map((rest) => named(rest, name));
}

export const isAmbiguous = (name: string) => `Several sources may have a column ${name}, and theirs are not known yet`;

export function find(columns: Column[], name: string): Column {
  const found = candidates(columns, name);
  if (found.length === 1) return found[0];
  return unknown(name, found.length === 0 ? `No field ${name} arrives` : isAmbiguous(name), ...found);
}

export function without(columns: Column[], names: string[]): Column[] {
  const gone = new Set(names.map((name) => columns[findField(columns, name)]));
  const lowered = names.map((name) => name.toLowerCase());
  return columns
    .filter((column) => !gone.has(column))
    .map((column) => (column.except ? { ...column, except: unique([...column.except, ...lowered]) } : column));
}

/** Each of `added` takes the place of the column of its name, or else goes at the end. */
export function replacing(columns: Column[], added: Column[]): Column[] {
  return added.reduce((all, column) => {
    const at = findField(all, column.name);
    return at < 0 ? [...without(all, [column.name]), column] : all.with(at, { ...column, name: all[at].name });
  }, columns);
}

/** The same columns, of which these are now known to exist. */
export const including = (columns: Column[], names: string[]) =>
  replacing(
    columns,
    names.map((name) => find(columns, name)),
  );

/** The columns under the names that a plan gave them, after the `earlier` ones. */
export function settled(columns: Column[], names: string[], earlier: string[] = []): Column[] {
  const mayClash = columns.length + earlier.length > 1;
  return names.map((name, at) => {
    const base = /^(.*)_\d+$/.exec(name)?.[1];
    const isNumbered =
      base !== undefined && findField(columns, name) < 0 && [...earlier, ...names.slice(0, at)].includes(base);
    if (!isNumbered || !mayClash) return { ...find(columns, name), name };
    const doubt = `${name} may be a second column called ${base}`;
    return unknown(name, doubt, ...candidates(columns, name), ...candidates(columns, base));
  });
}

/** A column that is looked up by keys does not come from them, but it changes when they do. */
export const foundBy = (keys: Origin[], column: Column): Column => ({
  ...column,
  steps: unique([...keys.flatMap(({ steps }) => steps), ...column.steps]),
});
