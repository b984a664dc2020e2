import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import { defaultConventions } from "../../../../shared/flow.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { converter, preferringWritten } from "../../../data/convert.ts";
import type { Exact } from "../../../data/exact.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { TableColumn } from "../connections/catalog.ts";
import type { DatabaseConventions } from "../connections/results.ts";
import { databaseRules } from "../connections/results.ts";
import { spellTimes } from "../../formats/text/load-text.ts";
import type { Destination, Stage } from "./fit-checks.ts";
import {
  characterCheck,
  clockCheck,
  decimalRange,
  decimalsCheck,
  finiteCheck,
  firstDayCheck,
  floatCheck,
  floatsAsDecimals,
  intervalCheck,
  lengthCheck,
  memberCheck,
  nullCheck,
  numberLookalikeCheck,
  paddingCheck,
  rangeCheck,
  scaleCheck,
  spelledFloatCheck,
  timeCheck,
} from "./fit-checks.ts";
import { clockChangeChecks } from "./clock-changes.ts";
import { endsAtField, partCheck } from "./parts.ts";
import { preferringSent } from "./jdbc-values.ts";
import { respelling } from "./respelling.ts";
import { textNumberChecks } from "./text-numbers.ts";
import { fromBase64 } from "../../../data/base64.ts";

export interface FitOptions {
  conventions: Conventions;
  /** Decimals and parts of a time that the column has no room for are dropped, in place of failing the row. */
  round: boolean;
}

/** The type that a field's values have once they are in a column. */
export function storedType({ type }: Field, column: TableColumn): FieldType {
  if (column.untyped) return type;
  if (column.milliseconds) return "integer";
  // MySQL's boolean is a small integer, and may be used as one.
  return column.type === "boolean" && column.range && isNumeric(type) ? "integer" : column.type;
}

const inTurn =
  (...stages: Stage[]): Stage =>
  (given, reject) =>
    stages.reduce((column, stage) => stage(column, reject), given);

/** What databases read as times, besides ISO 8601. The year comes first, so none can be misread. */
const timeSpellings = ["yyyy-M-d", "yyyy/M/d"]
  .flatMap((day) => [day, `${day} H:m`, `${day} H:m:s`, `${day} H:m:s.SSS`])
  .concat("yyyyMMdd", "yyyyMMddHHmmss")
  .map((mask) => ({ mask }));

const asSqlTimes: Stage = (column) => TextColumn.fromStrings(spellTimes(asNumbers(column), ""));

/** Changes the type of a field's values as a database would read them: plainly, or else by the field's own mask. */
export function conversion(field: Field, from: FieldType, to: FieldType, conventions: DatabaseConventions): Stage {
  if (from === to) return (column) => column;
  const { name } = field;
  const loose = conventions.databaseCasts === "loose";
  if (isNumeric(from) && (to === "boolean" || (loose && (isTemporal(to) || to === "binary")))) {
    const plain = { name, type: from };
    return inTurn(conversion(plain, from, "text", conventions), conversion(plain, "text", to, conventions));
  }
  if (loose && isTemporal(from) && to === "text") {
    return inTurn(conversion(field, from, from === "date" ? from : "datetime", conventions), asSqlTimes);
  }
  if (from === "boolean" && to === "text" && conventions.booleanMask) {
    const mask = conventions.booleanMask;
    return converter({ name, type: from, mask }, { name, type: to, mask }, conventions);
  }
  const kind = (type: FieldType) => (isTemporal(type) ? "time" : type === "binary" ? type : "number");
  if (from !== "text" && to !== "text" && kind(from) !== kind(to)) {
    throw new Error(`The ${from} field ${name} does not suit a column of type ${to}. Convert it first`);
  }
  const others = [...(field.mask ? [field] : []), ...(isTemporal(to) && !field.mask ? timeSpellings : [])];
  const alsoAccept = from === "text" && others.length > 0 ? others : undefined;
  const rules = from === "boolean" ? conventions : databaseRules(conventions);
  const keepsZeros = field.type === "decimal" && to === "text" && conventions.decimalZeros === "keep";
  return converter(
    { name, type: from, ...(keepsZeros && { scale: field.scale }) },
    { name, type: to, alsoAccept },
    rules,
  );
}

/** Types that count as text here, but whose values the server reads, so that they must be spelt plainly. */
const PARSED_TEXT = /json|interval|time/i;

/** As `conversion`. A column of text gets a detected value as it was written, so that `1.10` is not the key `1.1`. */
export function conversionFor(field: Field, target: TableColumn, to: FieldType, conventions: Conventions): Stage {
  const convert = conversion(field, field.type, to, conventions);
  const isPlain = target.content === "enum" || (!target.content && !PARSED_TEXT.test(target.declared));
  const takesText = to === "text" && target.type === "text" && isPlain;
  return takesText ? preferringWritten(preferringSent(field.type, conventions, convert)) : convert;
}

/** For a column that keeps its times as milliseconds. `toTime` gives the values the column's own type. */
export function asMilliseconds(field: Field, { type }: TableColumn, toTime: () => Stage, conventions: Conventions) {
  if (isNumeric(field.type)) return conversion(field, field.type, "integer", conventions);
  return inTurn(toTime(), converter({ name: field.name, type }, { name: field.name, type: "integer" }, conventions));
}

/** A field, and the column that it goes into. */
interface Fitting extends FitOptions, Destination {
  /** What the field's values become. */
  type: FieldType;
}

function toExactNumbers(fitting: Fitting): Stage[] {
  const { field, target, type, conventions, round } = fitting;
  const places = type === "integer" ? 0 : target.scale;
  const convert = (from: FieldType, to: FieldType) => conversion(field, from, to, conventions);
  const range: [Exact, Exact] | undefined = type === "integer" ? target.range : decimalRange(target);
  const last = range ? [rangeCheck(fitting, ...range)] : [];
  if (places === undefined || (field.type === "integer" && places >= 0)) return [convert(field.type, type), ...last];
  const toDecimals = convert(field.type, "decimal");
  return [
    field.type === "float" ? floatsAsDecimals(toDecimals, places) : toDecimals,
    scaleCheck(fitting, places, round),
    convert("decimal", type),
    ...last,
  ];
}

function toFloats(fitting: Fitting): Stage[] {
  const { field, conventions, round } = fitting;
  const convert = conversion(field, field.type, "float", conventions);
  if (round) return [convert];
  if (field.type === "text") return [spelledFloatCheck(fitting), convert, floatCheck(fitting)];
  return isNumeric(field.type) ? [floatCheck(fitting), convert] : [convert];
}

function toTimes(fitting: Fitting): Stage[] {
  const { field, target, type, conventions, round } = fitting;
  if (field.type === "date") return [conversion(field, "date", type, conventions)];
  const timed = type === "date" ? "datetime" : type;
  const drops = type === "date" || (target.scale ?? 6) < 6;
  return [
    ...(round ? [] : clockChangeChecks(fitting, conventions)),
    conversion(field, field.type, timed, conventions),
    ...(drops && !round ? [timeCheck(fitting)] : []),
    conversion(field, timed, type, conventions),
  ];
}

/** A time of day is text, or a datetime on the first day of 1970. */
function toClocks(fitting: Fitting): Stage[] {
  const { field, conventions, round } = fitting;
  const { name } = field;
  const toText = isTemporal(field.type)
    ? [
        conversion(field, field.type, "datetime", conventions),
        ...(round ? [] : [firstDayCheck(fitting)]),
        converter({ name, type: "datetime" }, { name, type: "text", mask: "HH:mm:ss.SSSSSS" }, defaultConventions),
      ]
    : [conversion(field, field.type, "text", conventions)];
  return round ? toText : [...toText, clockCheck(fitting), decimalsCheck(fitting)];
}

/** JSON, XML and workbooks hold bytes as base64, and its letters are not those bytes. */
function base64Check({ name }: Field): Stage {
  const failure = {
    field: name,
    code: "AMBIGUOUS",
    reason: "may be base64 or plain text",
    detail: "give the field the type binary: in its JSON, XML or Excel input for base64, or else in Select fields",
  };
  return (column, reject) => {
    asText(column).strings.forEach((text, row) => {
      if (text && fromBase64(text)) reject(row, { ...failure, value: text });
    });
    return column;
  };
}

/** Of JSON that was read without its quotes, only objects and lists are still known for what they were. */
function quotesCheck({ name }: Field): Stage {
  const failure = {
    field: name,
    code: "AMBIGUOUS",
    reason: "was read from JSON without quotes, so it may have been a string or not",
    detail:
      "in its input, set the field's Keep as JSON (isJson) to true, or to false if the strings themselves hold JSON",
  };
  return (column, reject) => {
    asText(column).strings.forEach((text, row) => {
      if (text !== null && !/^\s*[[{]/.test(text)) reject(row, { ...failure, value: text });
    });
    return column;
  };
}

/** For what lies within a value that is sent as text. */
function innerChecks(fitting: Fitting): Stage[] {
  const { field, target, conventions } = fitting;
  const { name, quoted, lastField, parts = [] } = target;
  if (lastField) return [intervalCheck(fitting, (text) => endsAtField(text, lastField))];
  return parts.map(({ path, ...part }) => {
    const inner = { ...part, name: `a value in ${name}`, quoted } as TableColumn;
    return partCheck(path, fitter({ name: field.name, type: "text" }, inner, { conventions, round: false }));
  });
}

function toBytes(fitting: Fitting): Stage[] {
  const { field, target, type, conventions, round } = fitting;
  const stages = [conversionFor(field, target, type, conventions)];
  if (field.type === "text" && type === "binary" && conventions.databaseCasts === "strict")
    stages.unshift(base64Check(field));
  if (field.lostQuotes && field.type === "text" && target.content === "json" && conventions.databaseCasts === "strict")
    stages.unshift(quotesCheck(field));
  if (target.length ?? target.bytes) stages.push(lengthCheck(fitting, round));
  if (target.encoding && type === "text") stages.push(characterCheck(fitting, target.encoding));
  if (round) return stages;
  if (conventions.databaseCasts === "strict") stages.push(...innerChecks(fitting));
  if (target.padded) stages.push(paddingCheck(fitting));
  if (target.members) stages.push(memberCheck(fitting, target.members));
  if (target.readsNumbers && type === "text") stages.push(numberLookalikeCheck(fitting));
  else if (target.scale !== undefined) stages.push(decimalsCheck(fitting));
  return stages;
}

function stagesFor(fitting: Fitting): Stage[] {
  const { type, target } = fitting;
  if (type === "integer" || type === "decimal") return toExactNumbers(fitting);
  if (type === "float") return toFloats(fitting);
  if (isTemporal(type)) return toTimes(fitting);
  if (type === "boolean") return [conversion(fitting.field, fitting.field.type, type, fitting.conventions)];
  return target.content === "time" && !target.untyped ? toClocks(fitting) : toBytes(fitting);
}

/** Makes a field's values ready for a column, and rejects any that it could not hold unchanged. */
export function fitter(field: Field, target: TableColumn, options: FitOptions): Stage {
  if (target.replacesNull && options.conventions.databaseCasts === "strict")
    return inTurn(nullCheck({ field, target }), fitter(field, { ...target, replacesNull: false }, options));
  if (target.milliseconds) {
    const toTime = () => fitter(field, { ...target, milliseconds: false, scale: 3 }, options);
    return asMilliseconds(field, target, toTime, options.conventions);
  }
  const type = storedType(field, target);
  const respelt = respelling(field, target, options.round);
  const fitting: Fitting = { ...options, field: respelt?.field ?? field, target, type };
  return inTurn(
    ...(respelt ? [respelt.stage] : textNumberChecks(field, target, options.conventions, "stored")),
    ...stagesFor(fitting),
    ...(target.nonFinite ? [] : [finiteCheck(fitting)]),
  );
}
