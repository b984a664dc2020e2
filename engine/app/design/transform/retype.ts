import type { Reading, RetypeTrial } from "../../../../shared/api/transform.ts";
import type { Field, FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Conventions } from "../../../../shared/flow.ts";
import type { Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { counted } from "../../../../shared/run-words.ts";
import { equalityOf } from "../../../compute/expression/comparing.ts";
import type { Habits } from "../../../connectors/formats/detection/detect-type.ts";
import { detectFields } from "../../../connectors/formats/detection/detect-type.ts";
import type { Column } from "../../../data/column.ts";
import { asText, joinColumns } from "../../../data/column.ts";
import { converter, keepingConverter } from "../../../data/convert.ts";
import { cellToJson } from "../../../data/json.ts";
import { spellingOf } from "../../../data/spelling.ts";
import { spellingRemedies } from "../../../sdk/spelling-remedies.ts";
import { withoutMark } from "../sample-step.ts";
import type { SampleTable } from "../sample-table.ts";

const DETECTED_VALUES = 2000;

const habits: Habits[] = [
  { dateOrder: "day-first", decimalMark: "point" },
  { dateOrder: "month-first", decimalMark: "comma" },
];

interface Converted {
  reading: Reading;
  column: Column;
  failures: Failure[];
}

/** The spellings that the values look like, and those that would read the ones which failed. */
function likelyReadings(from: Field, type: FieldType, values: Column, failures: Failure[], rules: Conventions) {
  const texts = asText(values).strings.slice(0, DETECTED_VALUES);
  const readings: Reading[] = habits.flatMap((chosen) => {
    const [found] = detectFields([from.name], [texts], chosen).fields;
    const isAlike = found.type === type || [isNumeric, isTemporal].some((is) => is(found.type) && is(type));
    return isAlike ? { ...spellingOf(found), ...(found.alsoAccept && { alsoAccept: found.alsoAccept }) } : [];
  });
  const remedies = spellingRemedies({ name: from.name, type }, failures, rules, ([reading]) => ({ reading }));
  return [...readings, ...remedies.map(({ settings }) => settings!.reading as Reading)];
}

/** What such a conversion loses of some values, though the sample may have none of them. */
function usualLoss(from: FieldType, to: FieldType): string | undefined {
  if (to === "date" && isTemporal(from)) return "The time of day is dropped.";
  if (to === "boolean" && isNumeric(from)) return "Every number but 0 becomes true.";
  if (to === "float" && from === "decimal") return "A float keeps only about 15 digits.";
  if (to === "datetime" && from === "instant") return "Each instant becomes the time on the clocks of the flow's zone.";
  return undefined;
}

/** The rows that convert to less than they held. */
function lossyRows(from: Field, to: Field, values: Column, { column, reading }: Converted, rules: Conventions) {
  const rows = Array.from({ length: values.length }, (_, row) => row).filter((row) => !column.isNull(row));
  if (to.type === "text") return [];
  if (from.type !== "text") {
    const same = equalityOf(
      values,
      converter(to, { name: from.name, type: from.type }, rules)(column, () => {}),
    );
    return rows.filter((row) => same[row] !== 1);
  }
  const texts = asText(values).strings;
  if (to.type === "boolean") return [];
  const padded = isNumeric(to.type) ? rows.filter((row) => /^\s*(0\d|\+)/.test(texts[row]!)) : [];
  // The most exact type of its kind shows what a narrower one has dropped.
  const exact = { ...reading, name: to.name, type: isNumeric(to.type) ? "decimal" : "datetime" } as const;
  if (to.type === exact.type || to.type === "instant") return padded;
  const whole = converter(from, exact, rules)(values, () => {});
  const same = equalityOf(
    whole,
    converter(to, exact, rules)(column, () => {}),
  );
  return [...new Set([...padded, ...rows.filter((row) => same[row] !== 1 && !whole.isNull(row))])];
}

export function tryRetype(table: SampleTable, at: number, type: FieldType, rules: Conventions): RetypeTrial[] {
  const from = withoutMark(table.fields[at]);
  const to = { name: from.name, type };
  const usual = usualLoss(from.type, type);
  if (table.length === 0) return [{ reading: {}, failures: 0, loss: usual }];
  const values = joinColumns(table.batches.map((batch) => batch.column(at)));
  function convert(reading: Reading): Converted {
    const failures: Failure[] = [];
    const read = keepingConverter(from, { ...to, ...reading }, rules);
    return { reading, column: read(values, (_, failure) => void failures.push(failure)), failures };
  }
  const plain = convert({});
  const readings = from.type === "text" ? likelyReadings(from, type, values, plain.failures, rules) : [];
  const all = [plain, ...readings.map(convert)];
  const fewest = Math.min(...all.map(({ failures }) => failures.length));
  const best = all.filter(({ failures }) => failures.length === fewest);
  const differing = (one: Converted, other: Converted) => equalityOf(one.column, other.column).indexOf(0);
  const distinct = best.filter((one, index) => best.findIndex((other) => differing(one, other) < 0) === index);
  const telling = distinct.length > 1 ? differing(distinct[0], distinct[1]) : undefined;

  return distinct.map((converted) => {
    const { reading, column, failures } = converted;
    const shown = (row: number) =>
      [cellToJson(values, row, from), cellToJson(column, row, to) ?? "fails"].map(String).join(" → ");
    const lossy = lossyRows(from, to, values, converted, rules);
    const seen = lossy.length > 0 && `It changes ${counted(lossy.length, "value")}, as in ${shown(lossy[0])}.`;
    let row = telling ?? 0;
    while (telling === undefined && row < column.length && column.isNull(row)) row++;
    return {
      reading,
      example: row < column.length ? shown(row) : undefined,
      failures: failures.length,
      firstFailure: failures[0] && describeFailure(failures[0]),
      loss: [usual, seen].filter(Boolean).join(" ") || undefined,
    };
  });
}
