import { basename } from "node:path";
import { asText } from "../../../data/column.ts";
import type { Slices } from "../../../data/slices.ts";
import { joinedBytes, slicesToStrings } from "../../../data/slices.ts";
import { SettingError } from "../../../base/errors.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import type { Encoding } from "../../files/encoding.ts";
import { withQuestionMarks } from "../../files/encoding.ts";
import type { SinkFormat } from "../../files/file-sink.ts";
import { compressionOf } from "../../files/input-file.ts";
import { createOutputFile } from "../../files/output-file.ts";
import type { LineShape } from "./appending.ts";
import { appendTo } from "./appending.ts";
import type { OutputSettings } from "./output-settings.ts";

const reorderedLines = (lines: Slices, reorder: (line: string) => string) =>
  Buffer.from(
    slicesToStrings(lines)
      .map((line) => reorder(line!))
      .join(""),
  );

/** Starts the files of Text file output. Their parts take lines of UTF-8, in their one column. */
export function textFiles(settings: OutputSettings, shape: LineShape, encoding: Encoding): SinkFormat["begin"] {
  if (settings.byteOrderMark && !/^(utf|ucs)/i.test(encoding.name)) {
    throw new SettingError("byteOrderMark", `${encoding.name} has no byte-order mark`);
  }
  const mark = settings.byteOrderMark || /^utf-?16$/i.test(encoding.name) ? "\uFEFF" : "";
  const { append } = settings;

  return async (path, run, willHaveRows) => {
    let hasWarned = false;
    function encodeBytes(bytes: Buffer): Buffer {
      if (!settings.replaceUnfit || encoding.holds(bytes)) return encoding.encode(bytes);
      if (!hasWarned) run.log.warn(`${basename(path)} has ? in place of characters that ${encoding.name} lacks`);
      hasWarned = true;
      return encoding.encode(withQuestionMarks(bytes, encoding));
    }
    const encode = (text: string) => encodeBytes(Buffer.from(text));
    const compression = compressionOf(path, settings.compression);
    const entry = basename(path)
      .replace(/\.zip$/i, "")
      .replace(/^[^.]*$/, "$&.txt");
    /** Other steps and runs may append too, so what must go before the rows is known only at the commit. */
    async function lead(current: FileInfo | undefined): Promise<Buffer> {
      const { isEmpty, hasRows, endsLine } = await target!.check(current);
      return encode((isEmpty ? mark : "") + (endsLine ? "" : target!.lineEnd) + (hasRows ? "" : title));
    }
    const file = await createOutputFile(run, path, {
      append,
      compression,
      entry,
      beforePublishing: append ? lead : undefined,
    });
    const target = append ? await appendTo(path, compression, settings, shape, encoding, run) : undefined;
    const reorder = target?.reorder;
    const header = reorder?.(shape.header.toString()) ?? shape.header.toString();
    const title = settings.header && (willHaveRows || settings.noRows === "header") ? header : "";
    if (!append) await file.write(encode(mark + title));
    return {
      add(batch) {
        const lines = asText(batch.column(0)).slices;
        return file.write(encodeBytes(reorder ? reorderedLines(lines, reorder) : joinedBytes(lines)));
      },
      async end(last) {
        if (settings.footer && willHaveRows) await file.write(encode(header));
        if (last && settings.lastLine) await file.write(encode(settings.lastLine));
        await file.end();
        return file;
      },
    };
  };
}
