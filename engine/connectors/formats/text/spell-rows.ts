import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { javaSpeller } from "../../../data/java-text.ts";
import type { Slices } from "../../../data/slices.ts";
import { stringsToSlices } from "../../../data/slices.ts";
import { byteWriter } from "../../../data/spelling.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Encoding } from "../../files/encoding.ts";
import type { Cells } from "./encode-lines.ts";
import { lineEncoder } from "./encode-lines.ts";
import { guarded, refuseFormulaHeading, rejectFormulas } from "./formulas.ts";
import type { OutputField, OutputSettings } from "./output-settings.ts";
import { lineEnds } from "./output-settings.ts";
import { checkDialect } from "./shared-settings.ts";
import { trimmed } from "../records/tidy-cells.ts";
import { counted } from "../../../../shared/run-words.ts";

type Change = (text: string | null, refuse: (code: string, reason: string) => void) => string | null;

const characters = (text: string) => (/[\ud800-\udbff]/.test(text) ? Array.from(text) : text);
const cutTo = (text: string, length: number) => [characters(text).slice(0, length)].flat().join("");
const padding = (text: string, length: number) => " ".repeat(Math.max(0, length - characters(text).length));
const fit = (text: string, length: number) => cutTo(text, length) + padding(text, length);

/** What is done to a field's text before it is written, in order. */
function changesOf(field: Field, given: OutputField, settings: OutputSettings & { separator: string }): Change[] {
  const { format, separator, quote, quoting } = settings;
  const { width = 0, nullText } = given;
  const fixed = format === "fixed";
  const changes: Change[] = [];
  if (settings.guardFormulas && field.type === "text") changes.push(guarded);
  if (settings.fitLengths && !fixed && field.type === "text" && field.length) {
    // As in Kettle, null is padded only in a listed field.
    const padsNull = settings.fields.length > 0 && nullText === undefined;
    changes.push((text) => (text === null && !padsNull ? null : fit(text ?? "", field.length!)));
  }
  if (fixed || (quote === "" && quoting !== "never")) {
    changes.push((text, refuse) => {
      if (text === null || !(/[\r\n]/.test(text) || (!fixed && separator && text.includes(separator)))) return text;
      refuse(
        "NEEDS_QUOTES",
        fixed ? "holds a line break" : "holds the separator or a line break, and there is no quote",
      );
      return text;
    });
  }
  if (fixed) {
    changes.push((value, refuse) => {
      const text = value ?? nullText ?? "";
      if (characters(text).length > width) refuse("TOO_WIDE", `is wider than ${counted(width, "character")}`);
      return isNumeric(field.type) ? padding(text, width) + text : text + padding(text, width);
    });
  }
  return changes;
}

/** Whether no value of a number, time or boolean field can hold the separator or the quote. */
function isSafeBare({ mask = "", ...field }: Field, separator: string, quote: string): boolean {
  const grouping = mask.includes(",") ? field.groupingSymbol : undefined;
  const marks = [mask, field.decimalSymbol, grouping, mask.includes("¤") ? field.currencySymbol : undefined].join("");
  const ordinary = /^[,;\t|]*$/.test(separator) && (quote === '"' || quote === "");
  return ordinary && !/[\r\n"]/.test(marks) && !Array.from(separator).some((each) => marks.includes(each));
}

/** The incoming field, with the spelling that the step gives it. */
function spelt(incoming: Field, given: OutputField, { fields, kettleFields }: OutputSettings): Field {
  const { name: _name, heading: _heading, width: _width, trim: _trim, nullText: _nullText, ...spelling } = given;
  const chosen = Object.fromEntries(Object.entries(spelling).filter(([, value]) => value !== undefined));
  if (fields.length === 0) return incoming;
  const symbols = kettleFields && { decimalSymbol: undefined, groupingSymbol: undefined, currencySymbol: undefined };
  const scale = kettleFields && isNumeric(incoming.type) && { scale: undefined };
  return { ...incoming, length: undefined, ...symbols, ...scale, ...chosen };
}

/** Plans how rows become lines of UTF-8. */
export function rowSpeller(chosen: OutputSettings, encoding: Encoding, context: PlanContext) {
  const { conventions, input } = context;
  const fixed = chosen.format === "fixed";
  const separator = fixed
    ? ""
    : (chosen.separator ?? (/\.(tsv|tab)(\.gz|\.zip)?$/i.test(chosen.file ?? "") ? "\t" : ","));
  const settings = { ...chosen, separator };
  const { quoting } = settings;
  const quote = fixed || quoting === "never" ? "" : settings.quote;
  checkDialect({ separator, quote });
  const refusesFormulas = !fixed && settings.guardFormulas === undefined;
  const listed = settings.fields.length > 0;
  const encode = lineEncoder({
    separator,
    quote,
    lineEnd: lineEnds[settings.lineEnd],
    quoteEmpty: !conventions.emptyTextIsNull,
  });

  const columns = (listed ? settings.fields : input.map(({ name }): OutputField => ({ name }))).map((given, at) => {
    const index = listed ? context.field(given.name, ["fields", at, "name"]) : at;
    if (fixed && !given.width)
      throw new SettingError(listed ? ["fields", at, "width"] : "fields", `${given.name} needs a width`);
    const field = spelt(input[index], given, settings);
    const isText = field.type === "text";
    const quoted = quoting === "all" || (quoting === "text" && isText);
    const nullText = encodeNull(given.nullText, quoted && settings.kettleFields);
    const trim = isText || !settings.kettleFields ? given.trim : undefined;
    const changes = changesOf(field, given, settings);
    const emptyIsNull = settings.kettleFields && given.nullText !== undefined && isText;
    const heading = given.heading ?? given.name;
    const cellsOf = onSetting(["fields", at], () => {
      if (
        !isText &&
        field.type !== "binary" &&
        !fixed &&
        !quoted &&
        !trim &&
        !settings.javaText &&
        isSafeBare(field, separator, quote)
      ) {
        const writer = byteWriter(field, conventions);
        return (column: Column): Cells => ({ nullText, numbers: asNumbers(column), writer, asRead: column.asRead });
      }
      const toText = settings.javaText
        ? javaSpeller(field, conventions)
        : converter(field, { name: field.name, type: "text" }, conventions);
      return (column: Column, reject: Reject): Cells => {
        // Text that only the trimming empties is not null.
        const whole = trimmed(asText(toText(column, reject)).slices, "none", emptyIsNull);
        const slices = trimmed(whole, trim ?? "none", false);
        if (refusesFormulas && isText) rejectFormulas(slices, field.name, reject);
        if (changes.length > 0) return { nullText, slices: changed(slices, changes, field.name, reject), quoted };
        const isUnchanged = column instanceof TextColumn && slices === column.slices;
        return { nullText, slices, quoted, asRead: isUnchanged ? column.asRead : undefined };
      };
    });
    const title = fixed ? fit(heading, given.width!) : settings.guardFormulas ? guarded(heading) : heading;
    if (refusesFormulas && (settings.header || settings.footer)) refuseFormulaHeading(heading);
    const cell = {
      nullText,
      slices: stringsToSlices([title]),
      quoted: quoted || (settings.quoteTextHeadings && isText),
    };
    return { index, field, cellsOf, title: title!, heading: cell };
  });

  function encodeNull(text: string | undefined, quoted: boolean): Buffer {
    const plain = lineEncoder({ separator, quote, lineEnd: "", quoteEmpty: false });
    return plain([{ nullText: Buffer.alloc(0), slices: stringsToSlices([text || null]), quoted }], 1).bytes;
  }

  const header = encode(
    columns.map(({ heading }) => heading),
    1,
  ).bytes;
  if (
    !settings.replaceUnfit &&
    !encoding.holds(Buffer.concat([settings.header ? header : Buffer.alloc(0), Buffer.from(settings.lastLine ?? "")]))
  ) {
    throw new SettingError("encoding", `The header or the last line has characters that ${encoding.name} lacks`);
  }

  /** Rejects the rows of `lines` that the encoding cannot hold, naming the value at fault. */
  function rejectUnfit(lines: Slices, cells: Cells[], reject: Reject): void {
    const holds = ({ bytes, starts, ends }: Slices, row: number) =>
      encoding.holds(bytes.subarray(starts[row], ends[row]));
    const failure = { code: "NOT_IN_ENCODING", reason: `has characters that ${encoding.name} lacks` };
    for (let row = 0; row < lines.starts.length; row++) {
      if (holds(lines, row)) continue;
      const at = cells.findIndex((each) => "slices" in each && !holds(each.slices, row));
      const slices = at >= 0 && "slices" in cells[at] ? cells[at].slices : lines;
      reject(row, {
        ...failure,
        field: input[columns[at]?.index]?.name,
        value: String(TextColumn.fromSlices(slices).get(row)),
      });
    }
  }

  return {
    header,
    headings: columns.map(({ title }) => title),
    fields: columns.map(({ field }) => field),
    separator,
    quote,
    lines(batch: Batch, reject: Reject): TextColumn {
      const cells = columns.map(({ index, cellsOf }) => cellsOf(batch.column(index), reject));
      const lines = encode(cells, batch.length);
      if (!settings.replaceUnfit && !encoding.holds(lines.bytes)) rejectUnfit(lines, cells, reject);
      return TextColumn.fromSlices(lines, "binary");
    },
  };
}

function changed(slices: Slices, changes: Change[], field: string, reject: Reject): Slices {
  const change = (value: string | null, row: number) => {
    const refuse = (code: string, reason: string) => reject(row, { field, value: value ?? "", code, reason });
    return changes.reduce((text, each) => each(text, refuse), value);
  };
  return stringsToSlices(TextColumn.fromSlices(slices).strings.map(change));
}
