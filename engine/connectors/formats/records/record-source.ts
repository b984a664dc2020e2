import { basename } from "node:path";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import { asText } from "../../../data/column.ts";
import { converter } from "../../../data/convert.ts";
import { fieldAfterReading } from "../../../data/spelling.ts";
import type { Reject } from "../../../data/value.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { PlanContext, Runner, StepPlan, StepRun } from "../../../sdk/step.ts";
import { factColumns } from "../../files/file-facts.ts";
import type { ListedFile } from "../../files/list-files.ts";
import { checkFileList, describeFile, listFiles } from "../../files/list-files.ts";
import type { DocumentFormat } from "./documents.ts";
import { tableOf } from "./raw-table.ts";
import type { RawRecord } from "./record.ts";
import { Malformed } from "./record.ts";
import type { SourceSettings, ValueSettings } from "./settings.ts";
import { recordConverter } from "./typed-records.ts";
import { FileRows, placeFields } from "./file-rows.ts";
import type { FileReader } from "./reader.ts";
import { reportFields } from "./typed-rows.ts";
import { currencySign } from "../detection/detect-number.ts";
import { mayBeCodes } from "../detection/detect-type.ts";
import { judgeFaults } from "./retried-faults.ts";

export interface Reader extends FileReader {
  /** Reads the documents of `textField`. */
  format?: DocumentFormat;
  /** Its fields remember the masks that they were read by. */
  keepDecimals?: boolean;
}

export const sourceInputs = ({ fileField, textField }: SourceSettings) =>
  fileField || textField ? [{ name: MAIN }] : [];

export function sourceCaption({ file, files, fileField, textField }: SourceSettings): string {
  if (textField || fileField) return textField ?? `files in ${fileField}`;
  return basename(file ?? files[0]?.path ?? "") + (files.length > Number(!file) ? ", …" : "");
}

/** The files to detect fields in. */
export async function filesToDetect(settings: SourceSettings, { environment }: PlanContext): Promise<ListedFile[]> {
  const { only, exampleFile, fileField, textField } = settings;
  if (only) return [only];
  if (exampleFile && (fileField || textField)) {
    try {
      return [await describeFile(environment.path(exampleFile))];
    } catch (error) {
      throw new SettingError("exampleFile", messageOf(error));
    }
  }
  if (fileField || textField) throw new SettingError("exampleFile", "Choose an example file to detect the fields in");
  checkFileList(settings);
  const files = await listFiles(settings, environment);
  const once = files.find(({ regular }) => !regular);
  if (once) throw new SettingError("fields", `${once.label} can be read only once, so its fields must be set`);
  return files.filter(({ size }) => size > 0 || !settings.skipEmptyFiles);
}

/** The position of the field that holds documents or file names, or -1. */
function sourcePosition(settings: SourceSettings, context: PlanContext): number {
  const { file, files, fileField, textField, fileFields } = settings;
  if (!textField) checkFileList(settings);
  else if (file || files.length > 0 || fileField)
    throw new SettingError("textField", "Choose files or a field that holds the documents, not both");
  else if (fileFields.some(({ value }) => !value.startsWith("row")))
    throw new SettingError("fileFields", "A document from a field has no file to tell about");
  const [name, key] = textField ? [textField, "textField"] : [fileField, "fileField"];
  const position = name ? context.field(name, key) : -1;
  const type = context.input[position]?.type ?? "text";
  if (type !== "text" && !(textField && type === "binary")) throw new SettingError(key, `${name} must be text`);
  return position;
}

function whyNoResume({ fields, numberKeptRows }: SourceSettings & ValueSettings): string | undefined {
  const repeated = fields.find(({ repeat }) => repeat);
  if (repeated) return `fills ${repeated.name} from the rows that came before`;
  return numberKeptRows ? "numbers the rows that it keeps" : undefined;
}

/** Not for the listed fields of a flow with Kettle's rules, which have a symbol whatever they hold. */
function currencyOf(field: Field): Pick<Field, "currency"> | undefined {
  const [symbol] = [field, ...(field.alsoAccept ?? [])].flatMap(
    ({ currencySymbol, mask }) => currencySymbol || (mask?.includes("¤") ? "$" : []),
  );
  return symbol && isNumeric(field.type) ? { currency: currencySign(symbol) } : undefined;
}

const MOST_CHECKED_FILES = 20;

const NO_FILE = { path: "", label: "", size: 0, modified: 0, folder: false, regular: false, version: "" };

/** The plan of a step that makes rows of files, of the files that a field names, or of the documents that one holds. */
export function planSource(settings: SourceSettings & ValueSettings, reader: Reader, context: PlanContext): StepPlan {
  const { conventions, batchRows, input } = context;
  const { textField, fileFields, fields } = settings;
  const limit = settings.limit || Infinity;
  const position = sourcePosition(settings, context);
  const keeps = position >= 0 && (settings.keepInput ?? textField !== undefined);
  const kept = [...input.keys()].filter((index) => keeps && !(settings.dropSource && index === position));
  // Built here as well, so that a bad mask is reported before the run.
  recordConverter(settings, conventions, reader.allText);
  const own = [
    ...fields.map((field) => ({
      ...fieldAfterReading(field, conventions),
      ...(reader.keepDecimals && { readMask: field.mask ?? "" }),
      ...((settings.detected || settings.trailingZeros) && mayBeCodes(field, settings) && { mayBeCode: true }),
      ...((settings.detected || conventions.carriedMasks !== "always") && currencyOf(field)),
    })),
    ...reportFields(settings).map(({ field }) => field),
  ];
  const around = (middle: Field[]) => [...kept.map((index) => input[index]), ...middle, ...placeFields(settings)];

  function fromDocuments(): Runner {
    const convert = recordConverter(settings, conventions);
    const toText = converter(input[position], { name: textField!, type: "text" }, conventions);
    let rowsBefore = 0;
    async function parse(text: string, row: number, reject: Reject): Promise<RawRecord[]> {
      const parts: RawRecord[][] = [];
      try {
        for await (const records of reader.format!.read([text], textField!)) parts.push(records);
        return parts.flat();
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        const reason = `cannot be read as ${error.format}`;
        reject(row, { field: textField, value: text, code: `BAD_${error.format}`, reason, detail: error.message });
        return [];
      }
    }
    return {
      async *process(batch, reject) {
        const records: RawRecord[] = [];
        const parents: number[] = [];
        for (const [row, text] of asText(toText(batch.column(position), reject)).strings.entries()) {
          if (rowsBefore + records.length >= limit) break;
          const found = text?.trim() ? await parse(text, row, reject) : [{ number: 1, cells: [], kinds: [] }];
          for (const record of found.slice(0, limit - rowsBefore - records.length)) {
            records.push(record);
            parents.push(row);
          }
        }
        const typed = convert
          .read(tableOf(records, fields.length))
          .typed((row, failure) => reject(parents[row], failure));
        const facts = factColumns(
          fileFields,
          { file: NO_FILE, rowsBefore, rowsBeforeInFile: rowsBefore },
          records.length,
        );
        rowsBefore += records.length;
        const all = batch.select(Int32Array.from(parents)).with([...kept, ...typed, ...facts]);
        for (let first = 0; first < all.length; first += batchRows) yield all.slice(first, first + batchRows);
      },
    };
  }

  function fromFiles(run: StepRun) {
    const rows = new FileRows(settings, reader, kept, context, run);
    return position < 0 ? rows.ofListedFiles() : rows.ofNamedFiles(position);
  }

  async function check(): Promise<void> {
    const files = (await listFiles(settings, context.environment)).filter(({ regular, size }) => regular && size > 0);
    for (const file of files.slice(0, MOST_CHECKED_FILES)) {
      await reader.checkColumns?.(file).catch((error: unknown) => {
        throw error instanceof SettingError ? error : new SettingError("fields", messageOf(error));
      });
    }
  }

  if (textField) {
    const remembers = limit < Infinity || fileFields.length > 0 || fields.some(({ repeat }) => repeat);
    return { kind: remembers ? "ordered" : "stateless", rows: "replaces", fields: around(own), open: fromDocuments };
  }
  return {
    kind: position < 0 ? "source" : "ordered",
    rows: "replaces",
    fields: around(own),
    rejectedFields: around(fields.map(({ name }) => ({ name, type: "text" }))),
    judgeAgain: judgeFaults(settings),
    givesMarkers: true,
    whyNoResume: position < 0 ? whyNoResume(settings) : "reads the files that a field names. Choose them by wildcards",
    check: position < 0 ? check : undefined,
    open: fromFiles,
  };
}
