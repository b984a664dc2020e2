import type { FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { DroppedTable } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import { Logger } from "../../../base/logger.ts";
import type { ActionResult, PlanContext } from "../../../sdk/step.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { looksLikeNumber } from "../detection/detect-number.ts";
import { looksLikeTime } from "../detection/detect-time.ts";
import { headingKind } from "../detection/heading-words.ts";
import { Kind } from "../records/record.ts";
import { listArrivals } from "./arrivals.ts";
import { chooseTables, headingKey, headingsOf, placesOf } from "./headings.ts";
import { inItsEncoding } from "./inspect-file.ts";
import type { DropField, DropSettings } from "./settings.ts";
import { meaningOf } from "./synonyms.ts";
import { findTables, readTable } from "./tables.ts";

const MOST_FILES = 200;
const SAMPLED_ROWS = 500;
/** A column is of a type if this share of its values is. The others are mistakes. */
const MOST_VALUES = 0.6;
const LEAST_LIKENESS = 2;

interface Sampled {
  table: DroppedTable;
  /** By column, its first values. A time that a workbook has typed is in ISO 8601. */
  values: string[][];
}

async function sample(file: ListedFile, settings: DropSettings, context: PlanContext): Promise<Sampled | undefined> {
  const { fields } = settings;
  const reading = { ...settings, ...context, batchRows: SAMPLED_ROWS, log: new Logger(() => {}, "nothing", "") };
  return inItsEncoding(file, settings, context, async (encoding) => {
    const all = await findTables(file, fields.flatMap(headingsOf), { ...settings, encoding }, context);
    const widestFirst = all.toSorted((one, other) => other.headings.length - one.headings.length);
    const table = chooseTables(widestFirst, fields, true).at(0);
    if (!table?.headings.length) return undefined;
    const columns = table.headings.map((name, at) => ({ name, type: "text" as const, at }));
    for await (const {
      table: { cells, kinds },
    } of readTable(file, table, columns, reading)) {
      const values = cells.map(({ strings }, at) =>
        strings
          .slice(0, SAMPLED_ROWS)
          .flatMap((text, row) => (kinds.at(at)?.[row] !== Kind.error && text?.trim()) || []),
      );
      return { table, values };
    }
    return { table, values: columns.map(() => []) };
  });
}

function typeOf(heading: string, values: string[]): FieldType {
  const most = (test: (value: string) => boolean) => values.filter(test).length > values.length * MOST_VALUES;
  if (most(looksLikeTime)) {
    if (values.some((value) => /:\d\d.*(Z|[+-]\d\d:?\d\d)$/.test(value))) return "instant";
    return values.some((value) => /\d:\d\d/.test(value.replace(/T00:00:00$/, ""))) ? "datetime" : "date";
  }
  if (most((value) => /^(true|false)$/i.test(value))) return "boolean";
  const isCode = headingKind(heading) === "text" || values.some((value) => /^(0\d+|\+\d+|\d{12,})$/.test(value));
  if (isCode || !most(looksLikeNumber)) return "text";
  return values.some((value) => looksLikeNumber(value) && /[^\d-]/.test(value)) ? "decimal" : "integer";
}

const familyOf = (type: FieldType) => (isNumeric(type) ? "number" : isTemporal(type) ? "time" : type);

const shapeOf = (value: string) => value.replace(/\p{L}+/gu, "a").replace(/\d+/g, "0");

function shareIn(values: string[], others: string[]): number {
  const known = new Set(others);
  return values.filter((value) => known.has(value)).length / (values.length || 1);
}

/** A field, and what the files have shown of it. */
interface Proposal {
  field: DropField;
  isNew: boolean;
  values: string[];
  places: Set<number>;
  files: number;
}

/** How much speaks for a column being a field. Its place and its kind of values are enough only together with something else. */
function likeness({ field, values: known, places }: Proposal, heading: string, at: number, values: string[]): number {
  const meaning = meaningOf(heading);
  const meanings = headingsOf(field).flatMap((each) => meaningOf(each) ?? []);
  const key = headingKey(heading);
  const isAlike = headingsOf(field)
    .map(headingKey)
    .some((own) => Math.min(own.length, key.length) > 2 && (own.includes(key) || key.includes(own)));
  const byName = meaning !== undefined && meanings.length > 0 ? (meanings.includes(meaning) ? 4 : -2) : Number(isAlike);
  const family = familyOf(typeOf(heading, values));
  const isSameKind = family === familyOf(known.length > 0 ? typeOf(field.name, known) : field.type);
  if (!isSameKind && values.length > 0) return byName - 2;
  const isCoded = family === "text" && values.some((value) => /\d/.test(value));
  const byShape =
    family === "time" || (isCoded && shareIn(values.map(shapeOf), known.map(shapeOf)) > MOST_VALUES) ? 1.5 : 0;
  const byValues = family === "text" ? 3 * shareIn(values, known) : 0;
  return byName + 0.5 + byShape + byValues + (places.has(at) ? 1 : 0);
}

/** Gives each column of a table a field: by its heading, by its likeness to one, or a new one. */
function absorb(proposals: Proposal[], { table, values }: Sampled, addsFields: boolean, notes: string[]): void {
  const places = placesOf(
    proposals.map(({ field }) => field),
    table,
  );
  const free = new Set(
    [...table.headings.keys()].filter((at) => !places.flat().includes(at) && !/^field_\d+$/.test(table.headings[at])),
  );
  const found = new Map(
    proposals.flatMap((proposal, index) => places[index].slice(0, 1).map((at) => [proposal, at] as const)),
  );
  const pairs = proposals
    .flatMap((proposal) =>
      [...free].map((at) => ({ proposal, at, score: likeness(proposal, table.headings[at], at, values[at]) })),
    )
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((one, other) => other.score - one.score);
  for (const { proposal, at } of pairs) {
    if (found.has(proposal) || !free.delete(at)) continue;
    found.set(proposal, at);
    proposal.field.headings = [...(proposal.field.headings ?? []), table.headings[at]];
    notes.push(`${table.headings[at]} → ${proposal.field.name}`);
  }
  for (const at of addsFields ? free : []) {
    const proposal: Proposal = {
      field: { name: table.headings[at], type: "text" },
      isNew: true,
      values: [],
      places: new Set(),
      files: 0,
    };
    proposals.push(proposal);
    found.set(proposal, at);
  }
  for (const [proposal, at] of found) {
    proposal.values.push(...values[at]);
    proposal.places.add(at);
    proposal.files++;
  }
}

/** The Detect button. Fields that are listed stay as they are, and only gain headings. */
export async function proposeFields(settings: DropSettings, context: PlanContext): Promise<ActionResult> {
  const files = (await listArrivals(settings, context.environment)).filter(({ size }) => size > 0).slice(-MOST_FILES);
  const unread: string[] = [];
  const samples: Sampled[] = [];
  for (const file of files) {
    const found = await sample(file, settings, context).catch((error: unknown) => void unread.push(messageOf(error)));
    if (found) samples.push(found);
  }
  if (samples.length === 0) throw new SettingError("folder", unread[0] ?? "Put some of the files in the folder first");
  const proposals = settings.fields.map((field): Proposal => ({
    field: { ...field },
    isNew: false,
    values: [],
    places: new Set(),
    files: 0,
  }));
  const known = (each: Sampled) => placesOf(settings.fields, each.table).flat().length;
  const aliases: string[] = [];
  for (const each of samples.toSorted((one, other) => known(other) - known(one)))
    absorb(proposals, each, settings.fields.length === 0, aliases);
  const fields = proposals.map(({ field, isNew, values, files: count }) =>
    isNew ? { ...field, type: typeOf(field.name, values), ...(count < samples.length && { optional: true }) } : field,
  );
  const lacking = samples.filter(({ table }) =>
    placesOf(fields, table).some(({ length }, index) => length === 0 && !fields[index].optional),
  );
  const partial = proposals.filter(({ isNew, files: count }) => isNew && count < samples.length);
  const sentences = [
    `Found ${counted(fields.length, "field")} in ${counted(samples.length, "file")}`,
    aliases.length > 0 && `Check that these headings mean the same: ${aliases.join(", ")}`,
    partial.length > 0 && `Only some files have ${partial.map(({ field }) => field.name).join(", ")}`,
    lacking.length > 0 &&
      `A field that is not optional has no column in ${lacking
        .slice(0, 5)
        .map(({ table }) => table.label)
        .join(", ")}`,
    ...unread.slice(0, 3),
  ];
  return { settings: { fields }, message: sentences.filter(Boolean).join(". ") };
}
