import { resolve } from "node:path";
import type { Field, JsonValue } from "../../../shared/fields.ts";
import { isNumeric, withUniqueNames } from "../../../shared/fields.ts";
import { describeFailure } from "../../../shared/run.ts";
import { writeWhole } from "../../connectors/files/write-whole.ts";
import type { FailedRow } from "../../connectors/formats/dropped/sender-workbook.ts";
import type { RowChoice } from "./rejected-rows.ts";
import { reachSources } from "./source-files.ts";
import { runStore } from "./store.ts";
import type { StoredRows } from "./run-store.ts";

const ABOUT = ["rejected_step", "rejected_source", "rejected_position", "rejected_because", "rejected_state"];

/** Where a spreadsheet would start to calculate. One that separates by semicolons or tabs starts cells after those too. */
const FORMULA_START = /(?<=^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;
const SIGNED_NUMBER = /^ *[+-][\d.,]+ *$/;

function cell(value: JsonValue | undefined, field?: Field): string {
  if (value === null || value === undefined) return "";
  // A field of numbers may hold the text that failed to be one.
  if (typeof value !== "string" || (field && isNumeric(field.type) && !Number.isNaN(Number(value))))
    return String(value);
  const text = SIGNED_NUMBER.test(value) ? value : value.replace(FORMULA_START, "'");
  return text === "" || /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function* describedRows(runs: StoredRows[], choice: RowChoice) {
  for (const stored of runs) for (const part of stored.batches(choice)) yield { part, rows: stored.describe(part) };
}

/** The rows as CSV, in pieces. Steps share the columns that have the same name. */
export function* rejectsAsCsv(runs: StoredRows[], choice: RowChoice): Generator<{ text: string; rows: number }> {
  const steps = runs
    .flatMap((stored) => stored.causes())
    .filter(({ id, step }) => (choice.cause ?? id) === id && (choice.step ?? step) === step);
  const names = [...new Set(steps.flatMap(({ fields }) => fields.map(({ name }) => name)))];
  const heads = withUniqueNames([...names, ...ABOUT].map((name) => ({ name })));
  yield { text: `${heads.map(({ name }) => cell(name)).join()}\n`, rows: 0 };
  for (const { part, rows } of describedRows(runs, choice)) {
    const places = names.map((name) => part.fields.findIndex((field) => field.name === name));
    const lines = rows.map(({ values, origin, failures, state }) => {
      const about = [part.step, origin?.label, origin?.position, failures.map(describeFailure).join("; "), state];
      return `${[...places.map((at) => cell(values[at], part.fields[at])), ...about.map((value) => cell(value))].join()}\n`;
    });
    yield { text: lines.join(""), rows: lines.length };
  }
}

async function failedRows(runs: StoredRows[], choice: RowChoice): Promise<FailedRow[]> {
  for (const { run, sources } of runs)
    await reachSources(
      run,
      sources.list.filter(({ dropped }) => dropped),
    );
  return runs.flatMap((stored) =>
    [...describedRows([stored], choice)].flatMap(({ part: { batch, fields }, rows }) =>
      rows.flatMap(({ values, failures, origin, state }, row) => {
        const source = stored.sources.sourceOf(batch.origins[row]);
        return state === "retried" ? [] : [{ source, position: origin?.position ?? 0, fields, values, failures }];
      }),
    ),
  );
}

async function saveWorkbook(path: string, rows: FailedRow[]): Promise<void> {
  const { sheetsOf } = await import("../../connectors/formats/dropped/sender-workbook.ts");
  const { markedWorkbook } = await import("../../connectors/formats/excel/marked-workbook.ts");
  const sheets = rows.length > 0 ? await sheetsOf(rows) : [{ name: "Rows", headings: ["Problem"], rows: [] }];
  await writeWhole(path, async (file) => file.writeAll(await markedWorkbook(sheets)));
}

/** Writes a workbook for each file that rows came from, without those that a retry has loaded. Returns their paths. */
export async function exportForSenders(run: string, choice: RowChoice, folder: string): Promise<string[]> {
  const { bySender } = await import("../../connectors/formats/dropped/sender-workbook.ts");
  const paths: string[] = [];
  for await (const { path, bytes } of bySender(
    await failedRows(await runStore.rejectedRowsUnder(run), choice),
    resolve(folder),
  )) {
    await writeWhole(path, (file) => file.write(bytes));
    paths.push(path);
  }
  return paths;
}

/** Writes a workbook or CSV, by the name, and returns the number of rows. A byte-order mark tells spreadsheets that CSV is UTF-8. */
export async function exportRejects(run: string, choice: RowChoice, path: string): Promise<number> {
  const runs = await runStore.rejectedRowsUnder(run);
  if (/\.xlsx$/i.test(path)) {
    const rows = await failedRows(runs, choice);
    await saveWorkbook(resolve(path), rows);
    return rows.length;
  }
  let total = 0;
  await writeWhole(resolve(path), async (file) => {
    await file.write("\uFEFF");
    for (const { text, rows } of rejectsAsCsv(runs, choice)) {
      await file.write(text);
      total += rows;
    }
  });
  return total;
}
