import { slicesToStrings } from "../../../data/slices.ts";
import { breather } from "../../../base/in-turn.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { choicesIn, detectFields } from "../detection/detect-type.ts";
import { oddValues } from "../detection/odd-values.ts";
import { byTrimmed } from "../detection/evidence.ts";
import { signsOf } from "../detection/signs.ts";
import { withoutSlips } from "../detection/slips.ts";
import type { Detected } from "../detection/detection.ts";
import { encodingOf } from "../../files/encoding.ts";
import { compressionOf, openContents } from "../../files/input-file.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { checkFileList, listFiles } from "../../files/list-files.ts";
import { looseName } from "../detection/match-columns.ts";
import type { Line } from "./detect-widths.ts";
import { detectWidths } from "./detect-widths.ts";
import type { InputSettings } from "./input-settings.ts";
import { openText, readCuts } from "./read-stream.ts";
import { checkDialect } from "./shared-settings.ts";
import { trimmed } from "../records/tidy-cells.ts";
import type { LeftOut } from "../tables/table-messages.ts";
import { leftOutRemarks } from "../tables/table-messages.ts";
import type { Layout } from "./layout.ts";
import { describeLayout } from "./text-reader.ts";
import { usualIn } from "./own-spelling.ts";

/** Types are judged by this many values in all, and a doubt is followed for this many rows. */
const SAMPLED_CELLS = 200_000;
const SAMPLED_BYTES = 2 ** 24;
/** Each small file is one cut. */
const SAMPLED_CUTS = 5000;
const MOST_ROWS_FOR_A_DOUBT = 2_000_000;
const MEASURED_BYTES = 2 ** 22;
const CUT_ROWS = 2048;

/** The cuts of all the files, each with its layout. A file without rows gives its layout alone. */
async function* everything(settings: InputSettings, files: ListedFile[], environment: Environment) {
  const encoding = await encodingOf(settings.encoding, environment);
  const breathe = breather(environment.run?.signal);
  for (const file of files) {
    await breathe();
    if (!file.regular)
      throw new SettingError("fields", `${file.label} can be read only once, so its fields must be set`);
    for await (const content of openContents(file, settings.compression)) {
      const text = await openText(content, settings, encoding);
      yield { layout: text.layout, records: undefined, firstLine: 0, leftOut: [] };
      for await (const cut of readCuts(text, settings, CUT_ROWS)) yield { layout: text.layout, ...cut };
    }
  }
}

/** The first lines of the first fixed-width file that has any. */
async function firstLines(settings: InputSettings, files: ListedFile[], environment: Environment): Promise<Line[]> {
  const fields = [{ name: "line", type: "text" as const, width: MEASURED_BYTES }];
  const lines: Line[] = [];
  const inBytes = settings.countBytes && (await encodingOf(settings.encoding, environment)).utf8;
  const placesOf = (text: string) =>
    Array.from(text).flatMap((each) => [each, ...Array<string>(inBytes ? Buffer.byteLength(each) - 1 : 0).fill("")]);
  let bytes = 0;
  for await (const cut of everything(
    { ...settings, header: false, fields, totals: "keep", otherTables: "rows" },
    files,
    environment,
  )) {
    if (lines.length > 0 && (!cut.records || bytes > MEASURED_BYTES)) break;
    const { records, firstLine } = cut;
    if (!records) continue;
    slicesToStrings(records.column(0)).forEach((text, row) => {
      if (text?.trim()) lines.push({ number: firstLine + records.lines[row], characters: placesOf(text) });
    });
    bytes += records.end;
  }
  return lines;
}

/** `separators` are those of the files that the types were judged by. */
type Detection = Detected<Partial<InputSettings>> & { separators?: string[] };

/** Finds the layout of the first file that holds anything, and the fields' types from the first rows. */
export async function detectFile(given: InputSettings, { environment, conventions }: PlanContext): Promise<Detection> {
  checkFileList(given);
  if (given.fileField)
    throw new SettingError("fields", "List the fields: those of files that a field names cannot be detected");
  const fixed = given.format === "fixed";
  if (!fixed) checkDialect(given);
  const files = await listFiles(given, environment);
  const widths = fixed ? detectWidths(await firstLines(given, files, environment), given) : undefined;
  const settings = { ...given, fields: [], ...widths };
  let found: Layout | undefined;
  /** By column, how many cells have each value. */
  let samples: Map<string | null, number>[] = [];
  let doubtful: number[] | undefined;
  const leftOut: LeftOut[] = [];
  const separators = new Set<string>();
  const hasSeveral =
    !fixed && (files.length > 1 || files.some(({ path }) => compressionOf(path, settings.compression) === "zip"));
  /** Each file's label, and its first values of a column of the first file. */
  const starts: ((column: number) => { label: string; values: (string | null)[] })[] = [];
  let cuts = 0;
  let rows = 0;
  let bytes = 0;
  let nextLook = 0;
  function judge(): Detection {
    if (!found) return { found: { fields: [] }, doubts: [], remarks: [] };
    const { separator, quote, spaced, headerRows, used, place } = found;
    const all = samples.map((sample) => [...sample.keys()]);
    const filled = all.slice(
      0,
      Math.max(used, all.findLastIndex((values) => values.some((value) => value?.trim())) + 1),
    );
    const { columns, remarks: slips } = withoutSlips(found.names, filled, settings, (column) =>
      starts.map((start) => start(column)),
    );
    const counts: (Map<string, number> | undefined)[] = [];
    const { fields, doubts, remarks, ways } = detectFields(
      found.names.slice(0, columns.length),
      columns,
      choicesIn(conventions, settings),
      usualIn(separator),
      (column, value) => (counts[column] ??= byTrimmed(samples[column])).get(value) ?? 1,
    );
    const dialect = { ...(!spaced && separator && { separator }), ...(quote !== given.quote && { quote }) };
    return {
      found: widths
        ? { ...widths, fields: fields.map((field, index) => ({ ...widths.fields[index], ...field })) }
        : { ...dialect, header: headerRows > 0, ...(headerRows > 1 && { headerRows }), fields },
      separators: hasSeveral ? [...separators] : undefined,
      doubts,
      ways: [...ways, ...fields.flatMap((field, column) => signsOf(field, column, columns[column]))],
      remarks: [...slips, ...remarks, ...oddValues(fields, columns), ...leftOutRemarks(place, leftOut, settings)],
      notes: [
        ...describeLayout(found, given),
        ...(fixed ? ["Fields are cut where every line has a space, so split those that touch"] : []),
      ],
    };
  }

  for await (const { layout, records, leftOut: odd } of everything(settings, files, environment)) {
    if (!found && layout.used > 0) [found, samples] = [layout, layout.names.map(() => new Map())];
    if (!found) continue;
    const { names } = found;
    const columns = new Map(layout.names.map((name, column) => [looseName(name), column]));
    const columnOf = (index: number) =>
      settings.match === "position" || layout.names[index] === names[index]
        ? index
        : columns.get(looseName(names[index]));
    if (!records) {
      const { place, firstRows } = layout;
      if (hasSeveral)
        starts.push((index) => ({
          label: place.label,
          values: firstRows().data.map(({ cells }) => cells[columnOf(index) ?? -1] ?? null),
        }));
      continue;
    }
    separators.add(layout.separator);
    if (layout === found) leftOut.push(...odd);
    const faulty = new Set(records.faults.map(({ row }) => row));
    for (const index of doubtful ?? found.names.keys()) {
      const column = columnOf(index);
      if (column === undefined || column >= layout.width) continue;
      const cells = trimmed(records.column(column), fixed ? "both" : "none", false);
      const sample = samples[index];
      slicesToStrings(cells).forEach(
        (value, row) => faulty.has(row) || sample.set(value, (sample.get(value) ?? 0) + 1),
      );
    }
    rows += records.count;
    bytes += records.end;
    const wantsMore = rows * samples.length < SAMPLED_CELLS && bytes < SAMPLED_BYTES && ++cuts < SAMPLED_CUTS;
    if (wantsMore || rows < nextLook) continue;
    const judged = judge();
    if (judged.doubts.length === 0 || rows > MOST_ROWS_FOR_A_DOUBT) return judged;
    doubtful = judged.doubts.map(({ column }) => column);
    nextLook = rows * 2;
  }
  return judge();
}
