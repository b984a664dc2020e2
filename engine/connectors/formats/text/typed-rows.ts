import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText, columnOf } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { InputField, InputSettings } from "./input-settings.ts";
import type { Fault } from "./records.ts";
import { findLeadingZeros, filledWith, nullWhere, repeater, trimmed } from "./tidy-cells.ts";

/** A field of the settings, less what only concerns reading it. */
export function fieldOf(given: InputField): Field {
  const { column: _c, position: _p, width: _w, trim: _t, nullIf: _n, ifEmpty: _i, repeat: _r, ...field } = given;
  return field;
}

export function faultFailure({ kind, cells, text }: Fault, expected: number): Failure {
  const counts = `${cells} where ${expected} ${expected === 1 ? "is" : "are"} expected`;
  const failures: Record<Fault["kind"], Failure> = {
    long: { code: "TOO_MANY_FIELDS", reason: "has too many fields", detail: counts },
    short: { code: "TOO_FEW_FIELDS", reason: "has too few fields", detail: counts },
    quote: {
      code: "STRAY_QUOTE",
      reason: "has text after a closing quote",
      detail: "a quote may be missing or not doubled, or Escape not set",
    },
    split: { code: "SPLIT_CHARACTER", reason: "has a character that lies across two fields" },
  };
  return { ...failures[kind], value: text };
}

function cellReader(field: InputField, { format, keepZeros }: InputSettings, conventions: Conventions) {
  const { name, type, nullIf, ifEmpty, repeat } = field;
  const { trim = format === "fixed" ? "both" : "none" } = field;
  const emptyIsNull = type === "text" ? conventions.emptyTextIsNull || format === "fixed" : !!(ifEmpty ?? repeat);
  const convert = type === "text" ? undefined : converter({ name, type: "text" }, fieldOf(field), conventions);
  const repeated = repeat ? repeater() : undefined;
  return (written: TextColumn, reject: Reject): Column => {
    let cells = trimmed(written.slices, trim, emptyIsNull);
    if (ifEmpty !== undefined) cells = filledWith(cells, ifEmpty);
    if (nullIf !== undefined) cells = nullWhere(cells, nullIf);
    const text = TextColumn.fromSlices(repeated?.(cells) ?? cells);
    if (keepZeros && isNumeric(type)) {
      const failure = { field: name, code: "LEADING_ZEROS", reason: "would lose its leading zeros as a number" };
      findLeadingZeros(cells, (row) => reject(row, { ...failure, value: String(text.get(row)) }));
    }
    return convert?.(text, reject) ?? text;
  };
}

const reports = {
  count: (failures: Failure[]) => failures.length,
  names: (failures: Failure[]) => failures.map(({ field }) => field).join("\t"),
  reasons: (failures: Failure[]) => failures.map(describeFailure).join("\n"),
};

/** The fields that tell which values were made null. */
export function reportFields({ badValues, badValueFields }: InputSettings) {
  return (["count", "names", "reasons"] as const).flatMap((part) => {
    const name = badValues === "null" ? badValueFields[part] : undefined;
    const field: Field = { name: name ?? "", type: part === "count" ? "integer" : "text" };
    return name ? [{ field, value: reports[part] }] : [];
  });
}

/**
 * Converts the text of a batch, whose columns from `first` on are the settings' fields as they were written, and puts
 * the `reportFields` after them. Other columns stay.
 */
export function rowConverter(settings: InputSettings, first: number, conventions: Conventions) {
  const readers = settings.fields.map((field, index) =>
    onSetting(["fields", index], () => cellReader(field, settings, conventions)),
  );
  const reported = reportFields(settings);
  return (written: Batch, reject: Reject): Batch => {
    const failures: Failure[][] = [];
    const fail: Reject =
      settings.badValues === "fail" ? reject : (row, failure) => (failures[row] ??= []).push(failure);
    const typed = readers.map((read, index) => {
      const column = () => read(asText(written.column(first + index)), fail);
      // Text cannot fail, so unless it fills later rows it can wait until a step asks for it.
      const { type, repeat } = settings.fields[index];
      return type === "text" && !repeat ? column : column();
    });
    const told = reported.map(({ field, value }) =>
      columnOf(
        field.type,
        Array.from({ length: written.length }, (_, row) => value(failures[row] ?? [])),
      ),
    );
    const all = [...Array(written.width).keys()];
    return written.with([...all.slice(0, first), ...typed, ...told, ...all.slice(first + readers.length)]);
  };
}
