import type { NameChange } from "../../../shared/api/renaming.ts";
import type { Field } from "../../../shared/fields.ts";
import type { Settings } from "../../../shared/flow.ts";
import { schemaAt, valueAt, withValueAt } from "../../../shared/setting-paths.ts";
import type { SettingPath, SettingSchema } from "../../../shared/settings.ts";
import { asText } from "../model/form-context.ts";
import type { Property } from "../model/schema.ts";
import { applies, asList, asSettings, fromPasted, isCode, isLarge, propertiesOf, simplified } from "../model/schema.ts";

export interface ListColumn extends Omit<Property, "key"> {
  /** From the row to the cell. Empty if the row is a single value. */
  at: SettingPath;
}

/** How the rows of a list are laid out. */
export interface ListShape {
  item: SettingSchema;
  columns: ListColumn[];
  /** Shown under each row, at full width. */
  below: Property[];
  /** Shown under a row on request. */
  details: Property[];
  /** What a paste fills, from left to right. */
  pasted: ListColumn[];
  blank(): unknown;
}

/** The side panel has room for this many columns. A flag takes half of one. */
const NARROW_COLUMNS = 3;

const asColumn = ({ key, ...rest }: Property): ListColumn => ({ ...rest, at: [key] });

/** With `forSample`, a mask gives its column to a sample of the values. */
export function listShape(schema: SettingSchema, root: Settings, wide: boolean, forSample = false): ListShape {
  const given = simplified(schema.items);
  const item = { port: schema.port, verbatim: schema.verbatim, ...given };
  const plain = (columns: ListColumn[], blank: () => unknown) => ({
    item,
    columns,
    pasted: columns,
    below: [],
    details: [],
    blank,
  });
  if (schema.control === "rows") {
    const columns = asList(root.fields).map((field, index) => {
      const title = asText(asSettings(field).name);
      return { at: [index], schema: { title, verbatim: schema.verbatim }, required: true };
    });
    return plain(columns, () => columns.map(() => ""));
  }
  if (!item.properties) return plain([{ at: [], schema: { title: schema.title, ...item }, required: true }], () => "");

  const properties = propertiesOf(item);
  const usual = properties.filter((property) => !property.schema.advanced);
  const needsLine = ({ schema: part }: Property) =>
    isLarge(part) || part.control === "regex" || part.control === "record-path";
  let room = wide ? Infinity : NARROW_COLUMNS;
  const cells = (wide ? properties.filter((property) => !property.schema.importedOnly) : usual)
    .filter((property) => !needsLine(property) && !(forSample && property.schema.control === "mask"))
    .filter((property) => (room -= property.schema.type === "boolean" ? 0.5 : 1) >= 0);
  // What only some rows need is shown under just those rows.
  const below = usual.filter((property) => needsLine(property) || (property.schema.when && !cells.includes(property)));
  const details = properties.filter((property) => !below.includes(property) && !cells.includes(property));
  const pasted = [...cells, ...below.filter((property) => isCode(property.schema) || !isLarge(property.schema))];
  const rest = details.filter((property) => !isLarge(property.schema));
  return {
    item,
    columns: cells.map(asColumn),
    below,
    details,
    pasted: [...pasted, ...rest].map(asColumn),
    blank: () => ({}),
  };
}

/** The rows after a block from a spreadsheet is pasted at a cell. A first line that repeats the headings is dropped. */
export function withPasted(rows: unknown[], shape: ListShape, [row, column]: number[], block: string[][]): unknown[] {
  const columns = shape.pasted.slice(column);
  const isHeading = block[0].every(
    (text, at) => text.trim().toLowerCase() === columns[at]?.schema.title?.toLowerCase(),
  );
  const changed = [...rows];
  block.slice(isHeading ? 1 : 0).forEach((line, down) => {
    changed[row + down] = line.slice(0, columns.length).reduce(
      (filled, text, across) => {
        const { at, schema } = columns[across];
        return withValueAt(filled, at, fromPasted(text, schema) ?? (typeof at[0] === "string" ? undefined : ""));
      },
      changed[row + down] ?? shape.blank(),
    );
  });
  return changed;
}

/**
 * The names that a paste gives to fields which the list had already. A row is another field, and no renamed one, if it
 * now takes another field or column, or has the name of another row and differs in more than that.
 */
export function pastedNames(rows: unknown[], pasted: unknown[], shape: ListShape, path: SettingPath): NameChange[] {
  const named = shape.pasted.find(({ schema }) => schema.control === "new-field");
  if (!named) return [];
  return rows.flatMap((row, index) => {
    const name = asText(valueAt(pasted[index], named.at)) || undefined;
    const differing = shape.pasted.filter(({ at }) => valueAt(row, at) !== valueAt(pasted[index], at));
    const takesOther = differing.some(({ schema }) => schema.control === "field" || schema.control === "column");
    const hasMoved = differing.length > 1 && rows.some((other) => valueAt(other, named.at) === name);
    return differing.includes(named) && !takesOther && !hasMoved ? { path: [...path, index, ...named.at], name } : [];
  });
}

/** The settings with only the rows of a list that `order` names. The cells of `rows` go with the `fields` that head them. */
export function reordered(schema: SettingSchema, root: Settings, path: SettingPath, order: number[]): Settings {
  const pick = (list: unknown) => order.map((index) => asList(list)[index] ?? null);
  const headed = path.join() === "fields" && propertiesOf(schema).find((each) => each.schema.control === "rows")?.key;
  const changed = withValueAt(
    root,
    path,
    pick(valueAt(root, path) ?? schemaAt(schema, path)?.default).filter((row) => row !== null),
  );
  return headed ? { ...changed, [headed]: asList(root[headed]).map(pick) } : changed;
}

export const loose = (name: string) => name.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, "");

/** Pairs fields with columns of the same name, or failing that the same but for case and punctuation. */
export function matchByName(rows: unknown[], fields: Field[], columns: string[]): unknown[] {
  const kept = rows.map(asSettings).filter(({ field, column }) => field || column);
  const free = new Set(columns.filter((name) => !kept.some(({ field, column = field }) => column === name)));
  const pairs = new Map<string, string>();
  for (const spelling of [(name: string) => name, loose]) {
    for (const { name } of fields.filter(
      (field) => !pairs.has(field.name) && !kept.some((row) => row.field === field.name),
    )) {
      const column = [...free].find((each) => spelling(each) === spelling(name));
      if (column !== undefined && free.delete(column)) pairs.set(name, column);
    }
  }
  return [
    ...kept,
    ...fields.filter(({ name }) => pairs.has(name)).map(({ name }) => ({ field: name, column: pairs.get(name) })),
  ];
}

/** The columns that a step's settings name outside the list at `path`, defaults included. */
export function columnsNamedElsewhere(schema: SettingSchema, root: Settings, path: SettingPath): string[] {
  const columnsIn = (part: SettingSchema, values: Settings, skipped?: unknown): string[] =>
    propertiesOf(part)
      .filter((property) => property.key !== skipped && applies(property, part, values))
      .flatMap(({ key, schema: { control, items, sameAs = key, default: usual } }) => {
        if (items) return asList(values[key]).flatMap((row) => columnsIn(items, asSettings(row)));
        return control === "column" ? asText(values[key] ?? usual ?? values[sameAs]) || [] : [];
      });
  return columnsIn(schema, root, path[0]);
}
