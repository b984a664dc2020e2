/** An entry of a collection as it is to be written. One that is new has no `from`. */
export interface Planned {
  /** Its position in the file. */
  from?: number;
  key?: string;
  values: Values;
}

/** One value as the file has it, and as Samovar would write it before the edit and after. */
export interface Values {
  written?: unknown;
  before?: unknown;
  after: unknown;
}

type Item = Record<string, unknown> | null;

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** The order of keys counts, as it may be that of fields. */
export const isSame = (one: unknown, other: unknown) => one === other || JSON.stringify(one) === JSON.stringify(other);

const shares =
  (...keys: string[]) =>
  (one: Item, other: Item) =>
    keys.every((key) => one?.[key] !== undefined && one[key] === other?.[key]);

/** What makes two items of a list the same one, from the surest sign down. The last pairs up what was edited. */
const signs = [
  shares("name"),
  shares("from", "to"),
  isSame,
  shares("field"),
  shares("from"),
  shares("to"),
  (one: Item, other: Item) => one?.type === other?.type,
];

/** For each later item, the position of the earlier one that it is. */
export function pairUp(before: unknown[], after: unknown[]): (number | undefined)[] {
  const twins = after.map((item, at) => (isSame(before[at], item) ? at : undefined));
  const free = new Set([...before.keys()].filter((at) => twins[at] === undefined));
  for (const isTwin of signs) {
    after.forEach((item, at) => {
      if (twins[at] !== undefined) return;
      twins[at] = [...free].find((other) => isTwin(before[other] as Item, item as Item));
      free.delete(twins[at]!);
    });
  }
  return twins;
}

const untouched = (written: unknown): Values => ({ written, before: written, after: written });

const valuesOf = (written: unknown, before: unknown, after: unknown): Values =>
  isSame(before, after) ? untouched(written) : { written, before: before ?? written, after };

export function planList(written: unknown[], earlier: unknown, after: unknown[]): Planned[] {
  const before = Array.isArray(earlier) && earlier.length === written.length ? earlier : written;
  return pairUp(before, after).map((from, at) => ({
    from,
    values: from === undefined ? { after: after[at] } : valuesOf(written[from], before[from], after[at]),
  }));
}

/** `keys` are the file's, in its order. Those that Samovar would leave out, such as a default, stay where they are. */
export function planMap(keys: string[], values: Values): Planned[] {
  const [written, before, after] = [values.written, values.before, values.after].map(
    (value) => new Map(Object.entries(isRecord(value) ? value : (values.written as object))),
  );
  const fresh = new Set(
    [...after.keys()].filter((key) => !keys.includes(key) && !isSame(before.get(key), after.get(key))),
  );
  const laterKey = (key: string) => {
    if (after.has(key) || !before.has(key)) return key;
    const value = before.get(key);
    const renamed = [...fresh].find((each) => typeof value === "object" && isSame(value, after.get(each)));
    fresh.delete(renamed!);
    return renamed;
  };
  let planned = keys.flatMap((earlier, from): Planned[] => {
    const key = laterKey(earlier);
    return key === undefined
      ? []
      : [{ from, key, values: valuesOf(written.get(earlier), before.get(earlier), after.get(key)) }];
  });

  const compared = planned.filter(({ from, key }) => before.has(keys[from!]) && after.has(key!));
  const sortedBy = (order: string[], keyOf: (entry: Planned) => string) =>
    compared.toSorted((one, other) => order.indexOf(keyOf(one)) - order.indexOf(keyOf(other)));
  const earlierOrder = sortedBy([...before.keys()], ({ from }) => keys[from!]);
  const laterOrder = sortedBy([...after.keys()], ({ key }) => key!);
  if (laterOrder.some((entry, at) => entry !== earlierOrder[at]))
    planned = planned.map((entry) => (compared.includes(entry) ? laterOrder.shift()! : entry));

  let place = 0;
  for (const [key, value] of after) {
    if (fresh.has(key)) planned.splice(place, 0, { key, values: { after: value } });
    place = planned.findIndex((entry) => entry.key === key) + 1 || place;
  }
  return planned;
}
