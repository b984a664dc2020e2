import { readBytes } from "../../../connectors/file-systems/file-systems.ts";
import { Batch } from "../../../data/batch.ts";
import { columnOf } from "../../../data/column.ts";
import { encodingOf, encodingSetting } from "../../../connectors/files/encoding.ts";
import type { ListedFile } from "../../../connectors/files/list-files.ts";
import { fileListSettings } from "../../../connectors/files/list-files.ts";
import { decodeChunks } from "../../../connectors/formats/records/documents.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import {
  recordFieldSettings,
  skipEmptyFilesSetting,
  sourceSettings,
} from "../../../connectors/formats/records/settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const MOST_BYTES = 2 ** 28;

export default defineStep({
  label: "Load file",
  icon: "file-input",
  help: `Gives a row for each file, with all that it holds in one field. A file may have up to ${MOST_BYTES / 2 ** 20} MB.`,
  keywords: ["load file content in memory", "blob", "read", "whole"],
  settings: setting.object({
    file: fileListSettings.file,
    contentField: setting.newField("Field for the content").default("content"),
    readAs: setting.choice("Read it", { text: "As text", binary: "As bytes", no: "Not at all" }).default("text"),
    encoding: encodingSetting,
    trim: recordFieldSettings.trim,
    ...sourceSettings,
    skipEmptyFiles: skipEmptyFilesSetting,
  }),
  inputs: sourceInputs,
  caption: sourceCaption,

  plan(settings, context) {
    const { contentField, readAs, trim } = settings;
    async function* read(file: ListedFile) {
      const { label, size } = file;
      if (readAs !== "no" && size > MOST_BYTES)
        throw new Error(`${label} is over ${MOST_BYTES / 2 ** 20} MB, the limit for one value`);
      const piece = { label, unit: "row" as const, progress: 1 };
      if (readAs !== "text") {
        const columns = readAs === "no" ? [] : [columnOf("binary", [await readBytes(file)])];
        yield { ...piece, batch: Batch.of(columns, Float64Array.of(1)) };
        return;
      }
      let text = "";
      for await (const chunk of decodeChunks([await readBytes(file)], label, () =>
        encodingOf(settings.encoding, context.environment),
      ))
        text += chunk;
      yield { ...piece, records: [{ number: 1, cells: [text], kinds: [] }] };
    }
    return planSource(
      { ...settings, fields: readAs === "no" ? [] : [{ name: contentField, type: readAs, trim }] },
      { read },
      context,
    );
  },

  examples: [
    {
      title: "Each text with its file's name",
      settings: { file: "*.txt", fileFields: [{ name: "file", value: "name" }] },
      files: { "a.txt": "one\ntwo\n", "b.txt": "é" },
      output: {
        fields: { content: "text", file: "text" },
        rows: [
          ["one\ntwo\n", "a.txt"],
          ["é", "b.txt"],
        ],
      },
    },
    {
      title: "The bytes of the files that a field names",
      settings: { fileField: "photo", keepInput: true, readAs: "binary" },
      files: { "a.png": { base64: "iVBORw==" } },
      input: { fields: { photo: "text" }, rows: [["a.png"]] },
      output: { fields: { photo: "text", content: "binary" }, rows: [["a.png", "iVBORw=="]] },
    },
  ],
});
