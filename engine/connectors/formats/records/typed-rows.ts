import type { Field } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import type { AsRead } from "../../../data/as-read.ts";
import type { Column } from "../../../data/column.ts";
import { asNumbers, columnOf } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { hasOpenCentury, rejectUnlikelyYears } from "../../../data/short-years.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { trimWideSpaces } from "../../../data/text-edit.ts";
import type { Reject } from "../../../data/value.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { RecordField, ValueSettings } from "./settings.ts";
import {
  emptyWhereLost,
  emptyWhereNull,
  filledWith,
  nullWhere,
  repeater,
  trimmed,
  withLineFeeds,
} from "./tidy-cells.ts";
import { keepAsWritten } from "./written-numbers.ts";
import { NumberColumn } from "../../../data/number-column.ts";
import type { Slices } from "../../../data/slices.ts";
import { hasEmpty } from "../../../data/slices.ts";
import { base64Reader } from "../../../data/base64.ts";

/** Lets a column that is no text remember its cells. A word for null stays a word only if that too was a guess. */
export function keepCells(column: Column, cells: Slices, { keepZeros, detected, badValues }: ValueSettings): Column {
  if (keepZeros && column instanceof NumberColumn)
    column.keepSource({ cells, withNulls: !!detected && badValues !== "null" });
  return column;
}

/** Lets a column remember its cells, if writers can tell how they were spelt. `bare` has their place, if that is known. */
export function keepAsRead(column: Column, cells: Slices, bare?: AsRead): void {
  if (column.type === "text") column.asRead = bare;
  else if (column instanceof NumberColumn && column.spelt && (bare || !hasEmpty(cells.starts, cells.ends)))
    column.asRead = {
      place: bare?.place,
      cells,
      picks: [],
      numbers: { spelt: column.spelt, decimals: column.decimals },
    };
}

function cellReader(field: RecordField, settings: ValueSettings, conventions: Conventions) {
  const { format, keepZeros, lineBreaks } = settings;
  const { name, type, nullIf, ifEmpty, repeat } = field;
  const { trim = format === "fixed" ? "both" : "none" } = field;
  const emptyIsNull = type === "text" ? conventions.emptyTextIsNull || format === "fixed" : !!(ifEmpty ?? repeat);
  const isBase64 = type === "binary" && settings.binaryAsBase64 && conventions.defaultMasks === "plain";
  const read = isBase64 ? base64Reader(name) : converter({ name, type: "text" }, field, conventions);
  const convert = type === "text" ? undefined : read;
  const wideSides = type === "text" && trim !== "none" && conventions.trimmedSpaces === "unicode" && trim;
  const blanksAreEmpty =
    type === "text" && conventions.nullWords === "default" && (nullIf === "" || (!nullIf && trim !== "none"));
  // Where another word stands for null, blanks do not.
  const blanksStay = type === "text" && conventions.nullWords === "default" && !!nullIf && trim !== "none";
  const isGuessed = keepZeros || settings.masksDetected || (settings.dateOrder && !field.mask);
  const guessesCentury = isGuessed && isTemporal(type) && hasOpenCentury(field);
  const repeated = repeat ? repeater() : undefined;
  return (written: TextColumn, reject: Reject): Column => {
    const { asRead } = written;
    let cells = trimmed(
      wideSides ? trimWideSpaces(written.slices, wideSides) : written.slices,
      trim,
      emptyIsNull && !(asRead && trim === "none"),
    );
    if (blanksStay) cells = emptyWhereLost(cells, written.slices);
    if (ifEmpty !== undefined && conventions.nullWords === "default") cells = nullWhere(cells, nullIf ?? "");
    if (ifEmpty !== undefined) cells = filledWith(cells, ifEmpty);
    const source = cells;
    if (nullIf !== undefined) cells = nullWhere(cells, nullIf);
    if (blanksAreEmpty) cells = emptyWhereLost(cells, written.slices);
    if (lineBreaks === "lf" && type === "text") cells = withLineFeeds(cells);
    if (repeated) cells = repeated(cells);
    const text = TextColumn.fromSlices(settings.missingIsEmpty && type === "text" ? emptyWhereNull(cells) : cells);
    const column = convert?.(text, reject) ?? text;
    if (keepZeros && isNumeric(type)) keepAsWritten(field, text, asNumbers(column), reject);
    if (guessesCentury) rejectUnlikelyYears(field, text, asNumbers(column), reject);
    keepAsRead(column, text.slices, asRead?.cells === text.slices ? asRead : undefined);
    return keepCells(column, repeat ? text.slices : source, settings);
  };
}

const reports = {
  count: (failures: Failure[]) => failures.length,
  names: (failures: Failure[]) => failures.map(({ field }) => field).join("\t"),
  reasons: (failures: Failure[]) => failures.map(describeFailure).join("\n"),
};

/** The fields that tell which values were made null. */
export function reportFields({ badValues, badValueFields }: ValueSettings) {
  return (["count", "names", "reasons"] as const).flatMap((part) => {
    const name = badValues === "null" ? badValueFields?.[part] : undefined;
    const field: Field = { name: name ?? "", type: part === "count" ? "integer" : "text" };
    return name ? [{ field, value: reports[part] }] : [];
  });
}

/** Converts the settings' fields from the text that they were written as, and puts the `reportFields` after them. */
export function rowConverter(settings: ValueSettings, conventions: Conventions) {
  const readers = settings.fields.map((field, index) =>
    onSetting(["fields", index], () => cellReader(field, settings, conventions)),
  );
  const reported = reportFields(settings);
  return (written: readonly TextColumn[], rows: number, reject: Reject): (Column | (() => Column))[] => {
    const failures: Failure[][] = [];
    const fail: Reject =
      settings.badValues !== "null" ? reject : (row, failure) => (failures[row] ??= []).push(failure);
    const typed = readers.map((read, index) => {
      const column = () => read(written[index], fail);
      // Text cannot fail, so unless it fills later rows it can wait until a step asks for it.
      const { type, repeat } = settings.fields[index];
      return type === "text" && !repeat ? column : column();
    });
    const told = reported.map(({ field, value }) =>
      columnOf(
        field.type,
        Array.from({ length: rows }, (_, row) => value(failures[row] ?? [])),
      ),
    );
    return [...typed, ...told];
  };
}
