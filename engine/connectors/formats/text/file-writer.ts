import { basename } from "node:path";
import type { Batch } from "../../../data/batch.ts";
import type { Column } from "../../../data/column.ts";
import { asText } from "../../../data/column.ts";
import type { Slices } from "../../../data/slices.ts";
import { joinSlices, usedBytes } from "../../../data/slices.ts";
import { SettingError } from "../../../base/errors.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { readBytes, statFile } from "../../file-systems/file-systems.ts";
import type { Encoding } from "../../files/encoding.ts";
import { compressionOf } from "../../files/input-file.ts";
import type { Part } from "../../files/file-series.ts";
import { fileSeries } from "../../files/file-series.ts";
import { createOutputFile } from "../../files/output-file.ts";
import type { OutputNames } from "../../files/output-names.ts";
import type { OutputSettings } from "./output-settings.ts";
import { lineEnds } from "./output-settings.ts";

/** Lines that follow one another in their buffer need no copy. */
export function joinedLines(lines: Slices): Buffer {
  const [start, end] = [lines.starts[0], lines.ends.at(-1)!];
  return usedBytes(lines) === end - start ? lines.bytes.subarray(start, end) : joinSlices([lines]).bytes;
}

/** Puts the lines of one run of Text file output into their files. */
export function fileWriter(
  settings: OutputSettings,
  names: OutputNames,
  header: Buffer,
  encoding: Encoding,
  run: StepRun,
) {
  const encode = (text: string) => encoding.encode(Buffer.from(text));
  if (settings.byteOrderMark && !/^(utf|ucs)/i.test(encoding.name)) {
    throw new SettingError("byteOrderMark", `${encoding.name} has no byte-order mark`);
  }
  const lineEnd = encode(lineEnds[settings.lineEnd]);
  const opening = (titled: boolean) =>
    encode(
      `${settings.byteOrderMark || /^utf-?16$/i.test(encoding.name) ? "\uFEFF" : ""}${titled ? header.toString() : ""}`,
    );

  async function begin(path: string, titled: boolean): Promise<Part> {
    const compression = compressionOf(path, settings.compression);
    const existing = await statFile(path);
    // What a plain file needs before more rows is known only at the commit, as other steps may append to it too.
    const late = settings.append && compression === "none" && existing?.regular !== false;
    const file = await createOutputFile(run, path, {
      append: settings.append,
      compression,
      entry: basename(path)
        .replace(/\.zip$/i, "")
        .replace(/^[^.]*$/, "$&.txt"),
      async beforePublishing(current) {
        if (!late) return;
        if (!current?.size) return opening(titled);
        const end = await readBytes(current, Math.max(0, current.size - lineEnd.length));
        return /[\r\n]\0*$/.test(end.toString("latin1")) ? undefined : lineEnd;
      },
    });
    if (!late && !(settings.append && existing?.size)) await file.write(opening(titled));
    if (settings.resultFiles) run.resultFile(path);
    let hasRows = false;
    return {
      async add(lines) {
        await file.write(encoding.encode(joinedLines(asText(lines.column(0)).slices)));
        hasRows = true;
      },
      async end(last) {
        if (settings.footer && hasRows) await file.write(encoding.encode(header));
        if (last && settings.lastLine) await file.write(encode(settings.lastLine));
        return file.end();
      },
    };
  }

  let started = false;
  const series = fileSeries(settings, names, (path) =>
    begin(path, settings.header && (started || settings.noRows === "header")),
  );
  return {
    /** The one column of `lines` holds them. `values` names the file of each, where a field does. */
    write(lines: Batch, values?: Column): Promise<void> {
      started ||= lines.length > 0;
      return series.write(lines, values);
    },
    finish: () => series.finish(settings.noRows !== "none"),
  };
}
