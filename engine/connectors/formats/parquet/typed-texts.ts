import type { Field, FieldType } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText, columnOf } from "../../../data/column.ts";
import { sqlName } from "../duckdb/session.ts";
import { arrayAsJson, isArray } from "../json/postgres-arrays.ts";
import { isJsonText } from "../json/write-objects.ts";

/** Texts that hold JSON, UUIDs, times of day or arrays get Parquet's own type for that, if all their values suit it. */

interface Form {
  /** DuckDB's type. */
  type: string;
  suits(value: unknown): boolean;
}

const matching = (type: string, pattern: RegExp): Form => ({
  type,
  suits: (value) => typeof value === "string" && pattern.test(value),
});

const CLOCK = String.raw`([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?`;
const DAY = String.raw`\d{4}-\d\d-\d\d`;
const UUID = matching("UUID", /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i);
const TIME = matching("TIME", new RegExp(`^${CLOCK}$`));
const JSON_TEXT: Form = { type: "JSON", suits: (text) => isJsonText(text as string) };
const TEXT: Form = { type: "VARCHAR", suits: () => true };

/** Decimals are not among these, as an array does not state their size. They keep all their digits as JSON. */
const itemForms: Partial<Record<FieldType, Form>> = {
  text: { type: "VARCHAR", suits: (item) => typeof item === "string" },
  integer: { type: "BIGINT", suits: (item) => Number.isInteger(item) && Math.abs(item as number) < 2 ** 63 },
  float: { type: "DOUBLE", suits: (item) => typeof item === "number" },
  boolean: { type: "BOOLEAN", suits: (item) => typeof item === "boolean" },
  date: matching("DATE", new RegExp(`^${DAY}$`)),
  datetime: matching("TIMESTAMP", new RegExp(`^${DAY} ${CLOCK}$`)),
  instant: matching("TIMESTAMPTZ", new RegExp(String.raw`^${DAY} ${CLOCK}[-+]\d\d(:\d\d)?$`)),
};

const plainForm = ({ content }: Pick<Field, "content">) =>
  content === "uuid" ? UUID : content === "time" ? TIME : undefined;

function listOf(item: Form): Form {
  function suits(text: unknown) {
    const items: unknown = JSON_TEXT.suits(text) && JSON.parse(text as string);
    return Array.isArray(items) && items.every((each) => each === null || item.suits(each));
  }
  return { type: `JSON::${item.type}[]`, suits };
}

/** From the best form to plain text. A value that suits one suits all after it. */
function formsOf(field: Field): Form[] | undefined {
  const { type, content, detail: { item } = {} } = field;
  if (type !== "text") return undefined;
  if (!isArray(content) && content !== "json") return plainForm(field) && [plainForm(field)!, TEXT];
  const itemForm = item && item.content !== "json" ? (plainForm(item) ?? itemForms[item.type]) : undefined;
  return [...(itemForm ? [listOf(itemForm)] : []), JSON_TEXT, TEXT];
}

export class TypedTexts {
  readonly #typed: { index: number; field: Field; forms: Form[] }[];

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
      query(rows: string): string {
        const casts = typed.map(
          ({ field, forms }, at) => `${sqlName(field.name)}::${forms[worst[at]].type} AS ${sqlName(field.name)}`,
        );
        return casts.length > 0 ? `SELECT * REPLACE (${casts.join(", ")}) FROM (${rows})` : rows;
      },
    };
  }
}
