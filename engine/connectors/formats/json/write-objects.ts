import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import type { Content, Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { javaSpeller } from "../../../data/java-text.ts";
import type { NumberColumn } from "../../../data/number-column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { chosenFields } from "../../files/file-sink.ts";
import { valueSpeller } from "../documents/document-output.ts";
import type { RowPart } from "../documents/join-parts.ts";
import { joinParts } from "../documents/join-parts.ts";
import { byteRange, markTable } from "../text/marks.ts";
import { arrayAsJson, isArray } from "./postgres-arrays.ts";

export interface Member {
  name: string;
  key?: string;
  mask?: string;
  isJson?: boolean;
}

/** Makes a JSON object of each row, after `lead`. */
export type ObjectWriter = (batch: Batch, reject: Reject, lead?: string) => TextColumn;

export function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const toAscii = (text: string) =>
  text.replace(/[^\0-\x7f]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`);

type Fault = { code: string; reason: string; detail?: string };

const NOT_JSON = { code: "BAD_JSON", reason: "is not JSON" };
const OWN_NULL = {
  code: "AMBIGUOUS",
  reason: "is JSON's own null, which would be read back as no value",
  detail:
    "list the field, and set The text is JSON (isJson) to true to write it so, or to false to write the JSON as text",
};

/** How values of one kind are written. Only those with a byte of `table` need `rewrite`; with no table, all do. */
interface ValueStyle {
  quote: string;
  table?: Uint8Array;
  rewrite(text: string, refuse: (fault: Fault) => void): string;
}

const bareValues = (): ValueStyle => ({
  quote: "",
  table: markTable(Array.from(Buffer.from("IN"))),
  rewrite: (text) => (/(Infinity|NaN)$/.test(text) ? JSON.stringify(text) : text),
});

const isAllFinite = ({ type, values, wide }: NumberColumn) =>
  !wide && (type !== "float" || !(values.includes(Infinity) || values.includes(-Infinity)));

const quotedValues = (ascii: boolean): ValueStyle => ({
  quote: '"',
  table: markTable([...byteRange(0, 31), ...Buffer.from('"\\'), ...(ascii ? byteRange(128, 255) : [])]),
  rewrite: (text) => JSON.stringify(text),
});

/** As Kettle's JSON library escapes text. */
const javaQuotedValues: ValueStyle = {
  quote: '"',
  rewrite: (text) =>
    JSON.stringify(text).replace(/\\u00[01][a-f]|\\.|[/\x7f-\x9f\u2000-\u20ff]/g, (found) => {
      if (found.length > 1) return found.length > 2 ? `\\u${found.slice(2).toUpperCase()}` : found;
      return found === "/" ? "\\/" : `\\u${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
    }),
};

export interface ObjectStyle {
  /** All other characters are written as escapes. */
  ascii: boolean;
  /** Numbers and escapes are spelt as Java's JSON library spells them. */
  likeKettle: boolean;
  /** Each value is in an object of its own. */
  objectPerValue: boolean;
}

const nestedValues: ValueStyle = {
  quote: "",
  rewrite(text, refuse) {
    if (!isJsonText(text)) refuse(NOT_JSON);
    return text.replace(/[\r\n]/g, "");
  },
};

/** To parse and write it again would change numbers of many digits. */
const withoutSpaces = (json: string) => json.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, "$1");

/** For what its source gave as JSON or as an array. A step on the way may have changed it, and then it is plain text. */
const nestedWhereJson = (content: Content): ValueStyle => ({
  quote: "",
  rewrite(given, refuse) {
    if (content === "json" && given.trim() === "null") refuse(OWN_NULL);
    const text = (isArray(content) ? arrayAsJson(given, content) : undefined) ?? given;
    return isJsonText(text) ? withoutSpaces(text) : JSON.stringify(given);
  },
});

function textStyle({ content }: Field, isJson: boolean | undefined, ascii: boolean): ValueStyle {
  if (isJson !== false && isArray(content)) return nestedWhereJson(content);
  if (isJson) return nestedValues;
  return isJson === undefined && content === "json" ? nestedWhereJson(content) : quotedValues(ascii);
}

function memberWriter(
  field: Field,
  choice: Member | undefined,
  index: number,
  { ascii, likeKettle, objectPerValue }: ObjectStyle,
  conventions: Conventions,
) {
  const isBare = !choice?.mask && (isNumeric(field.type) || field.type === "boolean");
  const ofText = likeKettle && !choice?.isJson ? javaQuotedValues : textStyle(field, choice?.isJson, ascii);
  const { quote, table, rewrite } = isBare ? bareValues() : ofText;
  const asJava = isBare && likeKettle && javaSpeller(field, conventions);
  const spell = asJava
    ? (column: Column, reject: Reject) => asText(asJava(column, reject)).slices
    : valueSpeller(field, choice, isBare ? withPlainRules(conventions) : conventions);
  const between = objectPerValue ? "},{" : ",";
  const escaped = ascii ? toAscii : (text: string) => text;
  const key = escaped(`${index > 0 ? between : ""}${JSON.stringify(choice?.key ?? field.name)}:`);
  return (column: Column, reject: Reject): RowPart => ({
    opening: key + quote,
    texts: spell(column, reject),
    closing: quote,
    nothing: `${key}null`,
    rewrite:
      isBare && isAllFinite(asNumbers(column))
        ? undefined
        : {
            table,
            spell: (text, row) =>
              key + escaped(rewrite(text, (fault) => reject(row, { ...fault, field: field.name, value: text }))),
          },
  });
}

export function objectWriter(fields: Member[], style: ObjectStyle, context: PlanContext): ObjectWriter {
  const members = chosenFields(fields, context).map(({ position, field, choice }, index) => ({
    position,
    write: onSetting(["fields", index], () => memberWriter(field, choice, index, style, context.conventions)),
  }));
  return (batch, reject, lead = "") => {
    const parts = members.map(({ position, write }) => write(batch.column(position), reject));
    return TextColumn.fromSlices(joinParts(batch.length, [{ opening: `${lead}{` }, ...parts, { opening: "}" }]));
  };
}
