import { withPlainRules } from "../../../../shared/conversion-rules.ts";
import { basename } from "node:path";
import type { Field } from "../../../../shared/fields.ts";
import { isNumeric } from "../../../../shared/fields.ts";
import { statFile, withLocks } from "../../../connectors/file-systems/file-systems.ts";
import type { Encoding } from "../../../connectors/files/encoding.ts";
import { readEnds } from "../../../connectors/files/file-ends.ts";
import type { Part } from "../../../connectors/files/file-series.ts";
import { compressionOf } from "../../../connectors/files/input-file.ts";
import { waitingFor } from "../../../connectors/files/output-file.ts";
import type { Batch } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Frame } from "../../../connectors/formats/documents/document-output.ts";
import {
  checkDestination,
  documentCaption,
  framedFile,
  valueSpeller,
} from "../../../connectors/formats/documents/document-output.ts";
import { byteOrderMark, encodingSetting, loadEncoding } from "../../../connectors/files/encoding.ts";
import { chosenFields, planSink, sinkSettings } from "../../../connectors/files/file-sink.ts";
import type { RowPart } from "../../../connectors/formats/documents/join-parts.ts";
import { joinParts } from "../../../connectors/formats/documents/join-parts.ts";
import { outputNameSettings } from "../../../connectors/files/output-names.ts";
import { byteRange, firstBytes, markTable } from "../../../connectors/formats/text/marks.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import type { FileInfo, Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable, PlanContext, StepPlan, StepRun } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;
const HEAD_BYTES = 2 ** 16;

const fieldChoice = setting.object({
  name: setting.field(),
  key: setting.text("Key", { placeholder: "Same name" }).optional(),
  mask: setting.mask("Mask", { description: "With one, the value is written as text." }).optional(),
  isJson: setting.flag("The text is JSON", { advanced, description: "It is nested, not quoted." }).optional(),
});

function isJsonText(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Makes a JSON object of each row. */
function objectWriter(
  fields: { name: string; key?: string; mask?: string; isJson?: boolean }[],
  ascii: boolean,
  context: PlanContext,
) {
  const escaped = (text: string) =>
    ascii ? text.replace(/[^\0-\x7f]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`) : text;
  const inText = markTable([...byteRange(0, 31), ...Buffer.from('"\\'), ...(ascii ? byteRange(128, 255) : [])]);
  const members = chosenFields(fields, context).map(({ position, field, choice }, index) => {
    const bare = !choice?.mask && (isNumeric(field.type) || field.type === "boolean");
    const conventions = bare ? withPlainRules(context.conventions) : context.conventions;
    const spell = onSetting(["fields", index], () => valueSpeller(field, choice, conventions));
    const key = escaped(`${index > 0 ? "," : ""}${JSON.stringify(choice?.key ?? field.name)}:`);
    const quote = bare ? "" : '"';
    const table = bare ? markTable(firstBytes(Buffer.from("Infinity"))) : choice?.isJson ? undefined : inText;
    return (batch: Batch, reject: Reject): RowPart => {
      function valueOf(text: string, row: number): string {
        if (bare && !text.endsWith("Infinity")) return text;
        if (!choice?.isJson) return JSON.stringify(text);
        if (!isJsonText(text)) reject(row, { field: field.name, value: text, code: "BAD_JSON", reason: "is not JSON" });
        return text.replace(/[\r\n]/g, "");
      }
      return {
        opening: key + quote,
        texts: spell(batch.column(position), reject),
        closing: quote,
        nothing: `${key}null`,
        rewrite: { table, spell: (text, row) => key + escaped(valueOf(text, row)) },
      };
    };
  });
  return (batch: Batch, reject: Reject) =>
    TextColumn.fromSlices(
      joinParts(batch.length, [{ opening: "{" }, ...members.map((member) => member(batch, reject)), { opening: "}" }]),
    );
}

function frameOf(lines: boolean, key: string | undefined, gap: string): Frame {
  if (lines) return { opening: "", between: "\n", closing: gap, empty: "" };
  const [before, after] = key === undefined ? ["[", "]"] : [`{${JSON.stringify(key)}:[`, "]}"];
  return { opening: before + gap, between: `,${gap}`, closing: gap + after + gap, empty: before + after + gap };
}

/** A file of JSON Lines that gets more of them. */
async function appendedLines(path: Location, encoding: Encoding, run: StepRun): Promise<Part> {
  async function lead(current: FileInfo | undefined): Promise<Buffer | undefined> {
    const { head, endsLine } = await readEnds(current, compressionOf(path), HEAD_BYTES);
    const start = encoding
      .decoder()(head.subarray(byteOrderMark(head)?.length))
      .toString()
      .trimStart();
    // A first line that is no whole object starts an array, a document laid out over lines, or something else.
    const [line, more] = start.split("\n", 2);
    const isWhole = more !== undefined || head.length < HEAD_BYTES;
    if (start && (!start.startsWith("{") || (isWhole && !isJsonText(line))))
      throw new SettingError(
        "append",
        `Cannot add lines to ${basename(path)}: it does not hold a JSON object on each line`,
      );
    return endsLine ? undefined : encoding.encode(Buffer.from("\n"));
  }
  const part = await framedFile(path, frameOf(true, undefined, "\n"), encoding, run, {
    append: true,
    beforePublishing: lead,
  });
  // A refusal should come before anything is committed.
  await withLocks([path], async () => lead(await statFile(path)), waitingFor(path, run));
  return part;
}

/** Gives the last row of each group, with the group's document. */
function planDocuments(
  objects: ReturnType<typeof objectWriter>,
  frame: Frame,
  size: number,
  fields: Field[],
): StepPlan {
  return {
    kind: size === 1 ? "stateless" : "ordered",
    rows: size > 1 ? "merges" : "keeps",
    fields,
    open(run) {
      const held: (string | null)[] = [];
      let last: Batch | undefined;
      const documentOf = () => frame.opening + held.splice(0).join(frame.between) + frame.closing;
      return {
        process(batch, reject) {
          const failed = new Set<number>();
          const texts = asText(objects(batch, (row, failure) => reject(failed.add(row) && row, failure))).strings;
          const [rows, documents]: [number[], string[]] = [[], []];
          let latest = -1;
          texts.forEach((text, row) => {
            if (failed.has(row)) return;
            latest = row;
            if (held.length > 0) run.dropped(1);
            if (held.push(text) < size) return;
            rows.push(row);
            documents.push(documentOf());
          });
          if (latest >= 0) last = batch.slice(latest, latest + 1).detached();
          return batch.select(Int32Array.from(rows)).append([TextColumn.fromStrings(documents)]);
        },
        finish: () => (held.length > 0 ? last!.append([TextColumn.fromStrings([documentOf()])]) : undefined),
      };
    },
  };
}

const sales: ExampleTable = {
  fields: { day: "date", note: "text", amount: "decimal" },
  rows: [
    ["2024-01-31", 'said "soon"', "123456.123456789012"],
    ["2024-02-01", null, "8"],
  ],
};
const objects = [
  '{"day":"2024-01-31","note":"said \\"soon\\"","amount":123456.123456789012}',
  '{"day":"2024-02-01","note":null,"amount":8}',
];

export default defineStep({
  label: "JSON output",
  icon: "file-braces",
  help: "Writes rows as JSON objects, to a file or to a field. Numbers keep every digit, and times are in ISO 8601.",
  keywords: ["jsonl", "ndjson", "json lines", "write", "export", "request body"],
  settings: setting.object({
    file: outputNameSettings.file,
    outputField: setting.newField("Or to field").optional(),
    layout: setting
      .choice(
        "Layout",
        { array: "An array", lines: "An object on each line" },
        {
          placeholder: "By the file's ending",
          description: "If left empty: lines for a field, a .jsonl or a .ndjson file.",
        },
      )
      .optional(),
    fields: setting.list("Fields", fieldChoice, { placeholder: "All" }).default([]),
    arrayKey: setting.text("Put the array under the key", { advanced }).optional(),
    rowsPerValue: setting
      .count("Rows in each value of the field", {
        advanced,
        description: "0 puts all in one. The last row of each passes on.",
      })
      .default(1),
    append: setting.flag("Append to the file", { advanced }).default(false),
    encoding: encodingSetting,
    ...sinkSettings,
  }),
  caption: documentCaption,

  async plan(settings, context) {
    const { file, outputField, layout, arrayKey, rowsPerValue, append } = settings;
    checkDestination(settings);
    const encoding = await loadEncoding(settings.encoding || "UTF-8");
    const objectsOf = objectWriter(settings.fields, !outputField && !/^utf/i.test(encoding.name), context);
    const suitsLines = outputField ? rowsPerValue === 1 : /\.(jsonl|ndjson)\b/i.test(`${file} ${settings.extension}`);
    const lines = layout ? layout === "lines" : suitsLines && arrayKey === undefined;
    if (lines && arrayKey !== undefined) throw new SettingError("arrayKey", "Lines have no array to put under a key");
    if (outputField) {
      return planDocuments(objectsOf, frameOf(lines, arrayKey, ""), rowsPerValue || Infinity, [
        ...context.input,
        { name: outputField, type: "text" },
      ]);
    }
    if (append && !lines)
      throw new SettingError("append", "Only JSON Lines can be appended to: two arrays in a file are not JSON");
    return planSink(
      settings,
      {
        existing: append ? "append" : "replace",
        encode: (batch, reject) => [objectsOf(batch, reject)],
        begin: (path, run) =>
          append ? appendedLines(path, encoding, run) : framedFile(path, frameOf(lines, arrayKey, "\n"), encoding, run),
      },
      context,
    );
  },

  examples: [
    {
      title: "An array",
      settings: { file: "sales.json" },
      input: sales,
      output: sales,
      writes: { "sales.json": `[\n${objects.join(",\n")}\n]\n` },
    },
    {
      title: "JSON Lines",
      settings: { file: "sales.jsonl" },
      input: sales,
      output: sales,
      writes: { "sales.jsonl": `${objects.join("\n")}\n` },
    },
    {
      title: "Request bodies of two rows each",
      settings: { outputField: "body", rowsPerValue: 2, arrayKey: "items" },
      input: { fields: { id: "integer" }, rows: [[1], [2], [3]] },
      output: {
        fields: { id: "integer", body: "text" },
        rows: [
          [2, '{"items":[{"id":1},{"id":2}]}'],
          [3, '{"items":[{"id":3}]}'],
        ],
      },
    },
  ],
});
