import type { Field, FieldType } from "../../../../shared/fields.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import { describeFailure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText, columnOf } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { parseStart } from "../json/parse-json.ts";
import { arrayAsJson, isArray } from "../json/postgres-arrays.ts";
import type { Json } from "../json/value.ts";
import { stringify } from "../json/value.ts";
import { isJsonText } from "../json/write-objects.ts";
import type { Element } from "./elements.ts";
import { elements } from "./elements.ts";
import type { Form } from "./write-chunk.ts";

/** Texts that hold JSON, UUIDs, times of day or arrays get Parquet's own type for that, if all their values suit it. */

interface TextForm extends Form {
  suits(value: unknown): boolean;
}

const matches = (pattern: RegExp) => (value: unknown) => typeof value === "string" && pattern.test(value);

const each = (type: FieldType, valueOf: (text: string) => number | Buffer) => (column: Column) => ({
  values: columnOf(
    type,
    asText(column).strings.map((text) => (text === null ? null : valueOf(text))),
  ),
});

function microsecondsOf(clock: string): number {
  const [hours, minutes, seconds] = clock.split(":").map(Number);
  return Math.round(((hours * 60 + minutes) * 60 + seconds) * 1e6);
}

const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const DAY = String.raw`\d{4}-\d\d-\d\d`;
const UUID: TextForm = {
  element: { type: "FIXED_LEN_BYTE_ARRAY", type_length: 16, logical_type: { type: "UUID" } },
  suits: matches(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i),
  convert: each("binary", (text) => Buffer.from(text.replaceAll("-", ""), "hex")),
};
const TIME: TextForm = {
  element: {
    type: "INT64",
    converted_type: "TIME_MICROS",
    logical_type: { type: "TIME", isAdjustedToUTC: false, unit: "MICROS" },
  },
  suits: matches(new RegExp(`^${CLOCK}$`)),
  convert: each("integer", microsecondsOf),
};
const JSON_ELEMENT: Element = { type: "BYTE_ARRAY", converted_type: "JSON", logical_type: { type: "JSON" } };
const JSON_TEXT: TextForm = { element: JSON_ELEMENT, suits: (text) => isJsonText(text as string) };
const TEXT: TextForm = { element: elements.text, suits: () => true };

/** Decimals are not among these, as an array does not state their size. They keep all their digits as JSON. */
const itemTests: Partial<Record<FieldType, TextForm["suits"]>> = {
  text: (item) => typeof item === "string",
  integer: (item) => Number.isInteger(item) && Math.abs(item as number) < 2 ** 63,
  float: (item) => typeof item === "number",
  boolean: (item) => typeof item === "boolean",
  date: matches(new RegExp(`^${DAY}$`)),
  datetime: matches(new RegExp(`^${DAY} ${CLOCK}$`)),
  instant: matches(new RegExp(String.raw`^${DAY} ${CLOCK}[-+]\d\d(:\d\d)?$`)),
};

const plainForm = ({ content }: Pick<Field, "content">) =>
  content === "uuid" ? UUID : content === "time" ? TIME : undefined;

function itemForm(name: string, type: FieldType): TextForm | undefined {
  const suits = itemTests[type];
  if (!suits || type === "decimal") return undefined;
  const convert = converter({ name, type: "text" }, { name, type }, defaultConventions);
  const values = (column: Column) =>
    convert(column, (_, failure) => {
      throw new Error(describeFailure(failure));
    });
  return { element: elements[type], suits, convert: (column) => ({ values: values(column) }) };
}

/** Parquet's definition levels in a list. */
const Level = { noList: 0, noItem: 1, nullItem: 2, item: 3 };

function listOf(item: TextForm): TextForm {
  function suits(text: unknown) {
    const items: unknown = JSON_TEXT.suits(text) && JSON.parse(text as string);
    return Array.isArray(items) && items.every((one) => one === null || item.suits(one));
  }
  function convert(column: Column) {
    const texts: string[] = [];
    const repetition: number[] = [];
    const definition: number[] = [];
    for (const text of asText(column).strings) {
      const items = text === null ? [] : (parseStart(text).value as Json[]);
      repetition.push(0);
      if (items.length === 0) definition.push(text === null ? Level.noList : Level.noItem);
      for (const [at, one] of items.entries()) {
        if (at > 0) repetition.push(1);
        definition.push(one === null ? Level.nullItem : Level.item);
        if (one !== null) texts.push(typeof one === "string" ? one : stringify(one));
      }
    }
    const levels = { repetition: Int32Array.from(repetition), definition: Int32Array.from(definition) };
    return { ...item.convert!(columnOf("text", texts)), levels };
  }
  return { element: item.element, isList: true, suits, convert };
}

/** From the best form to plain text. A value that suits one suits all after it. */
function formsOf(field: Field): TextForm[] | undefined {
  const { type, content, detail: { item } = {} } = field;
  if (type !== "text") return undefined;
  if (!isArray(content) && content !== "json") return plainForm(field) && [plainForm(field)!, TEXT];
  const form = item && item.content !== "json" ? (plainForm(item) ?? itemForm(field.name, item.type)) : undefined;
  return [...(form ? [listOf(form)] : []), JSON_TEXT, TEXT];
}

export class TypedTexts {
  readonly #typed: { index: number; field: Field; forms: TextForm[] }[];

  constructor(fields: readonly Field[]) {
    this.#typed = fields.flatMap((field, index) => {
      const forms = formsOf(field);
      return forms ? { index, field, forms } : [];
    });
  }

  /** The columns with their arrays as JSON, and for each typed text the place of the best form that each value suits. */
  encode(given: Column[]): { columns: Column[]; places: Column[] } {
    const columns = [...given];
    const places = this.#typed.map(({ index, field: { content }, forms }) => {
      let texts = asText(given[index]).strings;
      if (isArray(content)) {
        texts = texts.map((text) => text && (arrayAsJson(text, content) ?? text));
        columns[index] = columnOf("text", texts);
      }
      return columnOf(
        "integer",
        texts.map((text) => (text === null ? 0 : forms.findIndex(({ suits }) => suits(text)))),
      );
    });
    return { columns, places };
  }

  /** Chooses the types of one file. Each batch that is added ends with the `places` of `encode`. */
  choice() {
    const typed = this.#typed;
    const worst = typed.map(() => 0);
    return {
      add(batch: Batch): void {
        const places = batch.columns.slice(batch.columns.length - typed.length);
        for (const [at, column] of places.entries())
          worst[at] = asNumbers(column).values.reduce((one, other) => Math.max(one, other), worst[at]);
      },
      /** The fields that had to stay text. */
      untyped: () => typed.filter(({ forms }, at) => forms[worst[at]] === TEXT).map(({ field }) => field),
      /** The best form for the field at `index`, if it is a typed text. */
      formOf(index: number): Form | undefined {
        const at = typed.findIndex((one) => one.index === index);
        return at < 0 ? undefined : typed[at].forms[worst[at]];
      },
    };
  }
}
