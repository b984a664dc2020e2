import type { Field } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { MAY_BE_THOUSANDS } from "../../../data/codes.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import type { Choices, DetectedField } from "../detection/detect-type.ts";
import { detectFields, withLongNumbers, withLongScale, withoutNullWord } from "../detection/detect-type.ts";
import { oddValues } from "../detection/odd-values.ts";
import type { Detect } from "../detection/detection.ts";
import type { ColumnByFile } from "../detection/slips.ts";
import { signsOf } from "../detection/signs.ts";
import { areSlips, slipsRemark, withoutSlips } from "../detection/slips.ts";
import type { DocumentFormat, TextChunks } from "./documents.ts";
import { readDocuments } from "./documents.ts";
import type { Records } from "./reader.ts";
import { filesToDetect } from "./record-source.ts";
import type { SourceSettings, ValueSettings } from "./settings.ts";
import { readingRemedies } from "./remedies.ts";
import type { RawRecord } from "./record.ts";
import { Kind, kindOfType } from "./record.ts";

/** Types are judged by about this many values. */
export const SAMPLED_CELLS = 50_000;

export const MOST_DETECTED_FIELDS = 2000;

/** What a format reads in the settings' files, or in the documents that stand for them. */
async function* piecesOf(
  settings: SourceSettings & { encoding?: string },
  format: DocumentFormat,
  context: PlanContext,
) {
  if (settings.documents) {
    for (const text of settings.documents)
      for await (const records of format.read([text], "The answer")) yield { records };
    return;
  }
  for (const file of await filesToDetect(settings, context))
    yield* readDocuments(file, format, settings, context.environment);
}

/** The first records of the settings' files. */
export async function sampleFiles(
  settings: SourceSettings & { encoding?: string },
  format: Omit<DocumentFormat, "readBytes">,
  context: PlanContext,
) {
  const sample: RawRecord[] = [];
  let cells = 0;
  for await (const piece of piecesOf(settings, format, context)) {
    for (const record of (piece as Records).records) {
      sample.push(record);
      if ((cells += record.cells.length || 1) >= SAMPLED_CELLS) return sample;
    }
  }
  return sample;
}

const MOST_LOOKED_AT = { files: 200, bytes: 2 ** 24 };

/** Shows `look` the first documents of the settings' files, until it answers true. */
export async function lookAtDocuments(
  settings: SourceSettings & { encoding?: string },
  declared: DocumentFormat["declared"],
  context: PlanContext,
  look: (text: TextChunks, label: string) => Promise<boolean>,
): Promise<void> {
  let documents = 0;
  let passed = 0;
  let isDone = false;
  async function* counted(text: TextChunks) {
    for await (const chunk of text) {
      passed += chunk.length;
      yield chunk;
    }
  }
  async function* read(text: TextChunks, label: string) {
    isDone = await look(counted(text), label);
    yield [];
  }
  for await (const _ of piecesOf(settings, { unit: "line", declared, read }, context))
    if (isDone || ++documents >= MOST_LOOKED_AT.files || passed > MOST_LOOKED_AT.bytes) return;
}

function typeOfKind(kind: Kind, values: string[]): Field["type"] {
  if (kind === Kind.time) return values.every((value) => value.length === 10) ? "date" : "datetime";
  if (kind !== Kind.number) return kind === Kind.boolean ? "boolean" : "text";
  if (values.every((value) => /^-?\d{1,18}$/.test(value))) return "integer";
  return values.some((value) => /e[+-]?\d{3}/i.test(value)) ? "float" : "decimal";
}

/** The type for a column in which the file has typed some cells and others are `spelt`. */
function joined(typed: Field["type"], spelt: DetectedField): DetectedField {
  if (kindOfType(typed) !== kindOfType(spelt.type)) return { name: spelt.name, type: "text" };
  const wider = (isNumeric(typed) && spelt.type === "integer") || (isTemporal(typed) && spelt.type === "date");
  return { ...spelt, type: wider ? typed : spelt.type, scale: undefined };
}

/**
 * Whether the text cells of a workbook hold digits that someone stored as text to keep them as they are. Among numbers
 * they are numbers too, unless that would drop a zero. `trailingZeros: same` says that such a zero may go, and
 * `decimalMark` what `1.250` means.
 */
function areCodes(texts: readonly string[], amongNumbers: boolean, { trailingZeros, decimalMark }: Choices): boolean {
  const marked = texts.filter((text) => /\D/.test(text));
  if (decimalMark && marked.length > 0 && marked.every((text) => MAY_BE_THOUSANDS.test(text))) return false;
  const endsInZero = texts.some((text) => /[.,]\d*0$/.test(text));
  const hasExponent = texts.some((text) => /e/i.test(text));
  if (endsInZero && !hasExponent && trailingZeros === "same") return false;
  const areBare = texts.every((text) => /^\d+(\.\d+|,(?!\d{3}$)\d+)?(e\d+)?$/i.test(text));
  return areBare && (!amongNumbers || endsInZero || hasExponent);
}

/**
 * The fields of sample records. Text that was `quoted` is taken for nothing but times, in `data` a point is a decimal
 * mark, and in `cells` bare digits stay text.
 */
export function detectRecords(
  names: string[],
  records: readonly RawRecord[],
  habits: Choices,
  text: "typed in" | "cells" | "data" | "quoted",
  byFile?: ColumnByFile,
) {
  const columns = names.map((_, index) => {
    const byKind = new Map<Kind, Set<string>>();
    const counts = new Map<string, number>();
    for (const { cells, kinds } of records) {
      const cell = cells[index];
      const kind = kinds[index] ?? Kind.text;
      if (!cell?.trim() || kind === Kind.error) continue;
      if (kind === Kind.text) counts.set(cell.trim(), (counts.get(cell.trim()) ?? 0) + 1);
      if (!byKind.get(kind)?.add(cell)) byKind.set(kind, new Set([cell]));
    }
    const hasNulls = records.some(({ cells }) => !cells[index]);
    const texts = [...(byKind.get(Kind.text) ?? []), ...(hasNulls ? [null] : [])];
    byKind.delete(Kind.text);
    // A file that types its cells has a null of its own, so there NaN is a value.
    const hasNaN = (text === "quoted" || text === "cells") && texts.includes("NaN");
    const { values, nullIf } = withoutNullWord(hasNaN ? [...texts, null] : texts);
    const isText =
      (text === "quoted" && !values.every((each) => /^\d{4}-\d\d-\d\d/.test(each))) ||
      (text === "cells" && areCodes(values, byKind.size > 0, habits));
    const kinds = [...byKind].sort(([, one], [, other]) => other.size - one.size);
    const [usual, ...rarer] = kinds.map(([, cells]) => [...cells]);
    const typed = kinds.map(([kind, cells]) => typeOfKind(kind, [...cells]));
    const odd = [...rarer.flat(), ...values];
    const hasSlips =
      text === "cells" &&
      typed.length > 0 &&
      !(isText && values.length > 0) &&
      areSlips(names[index], { type: typed[0] }, odd, usual.length);
    return { texts, counts, values, nullIf, isText: isText || hasNaN, typed, odd, hasSlips: hasSlips && !hasNaN };
  });
  const { columns: texts, remarks: slips } = withoutSlips(
    names,
    columns.map((column) => (column.isText ? [] : column.texts)),
    habits,
    byFile,
  );
  const spelt = detectFields(
    names,
    texts,
    habits,
    (value) => (text === "data" && value.includes(".") ? { decimalMark: "point" } : {}),
    (column, value) => columns[column].counts.get(value) ?? 1,
  );
  const strict = columns.map(({ values, nullIf, typed }, index): DetectedField => {
    if (typed.length === 0) return spelt.fields[index];
    if (typed.length > 1) return { name: names[index], type: "text" };
    if (values.length > 0) return joined(typed[0], spelt.fields[index]);
    return { name: names[index], type: typed[0], ...(nullIf && typed[0] !== "text" && { nullIf }) };
  });
  const fields = strict.map((field, index): DetectedField => {
    const { hasSlips, typed, odd, nullIf } = columns[index];
    if (field.type !== "text" || !hasSlips || spelt.doubts.some(({ column }) => column === index)) return field;
    slips.push(slipsRemark(field.name, { type: typed[0] }, odd));
    return { name: field.name, type: typed[0], ...(nullIf && { nullIf }) };
  });
  const remarks = columns.flatMap(({ odd, typed }, index) =>
    (typed.length === 1 || (typed.length > 1 && text === "cells")) &&
    typed[0] !== "text" &&
    fields[index].type === "text"
      ? [`${names[index]} is text because of "${odd[0].slice(0, 40)}"`]
      : oddValues([spelt.fields[index]], [texts[index]]),
  );
  const cellsOf = (index: number) => records.map(({ cells }) => cells[index] ?? null);
  return {
    fields: fields.map((field, index) =>
      withLongNumbers(
        withLongScale(field, () => cellsOf(index)),
        () => cellsOf(index),
      ),
    ),
    doubts: spelt.doubts,
    ways: [...spelt.ways, ...fields.flatMap((field, index) => signsOf(field, index, cellsOf(index)))],
    remarks: [...slips, ...spelt.remarks, ...remarks],
  };
}

/** A remedy lists the fields, so it must also keep whatever else was detected. */
export const detectedRemedies =
  <Settings extends ValueSettings>(detect: Detect<Settings>) =>
  async (given: Settings, failures: Failure[], context: PlanContext) => {
    const { found } = given.fields.length > 0 ? { found: undefined } : await context.ask(() => detect(given, context));
    const remedies = readingRemedies(
      { ...given, ...(found && { ...found, keepZeros: true }) },
      failures,
      context.conventions,
    );
    return remedies.map((remedy) => ({ ...remedy, settings: { ...found, ...remedy.settings } }));
  };
