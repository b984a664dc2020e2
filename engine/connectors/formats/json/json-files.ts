import { basename } from "node:path";
import { SettingError } from "../../../base/errors.ts";
import type { FileInfo, Location } from "../../../sdk/file-system.ts";
import type { StepRun } from "../../../sdk/step.ts";
import { statFile, withLocks } from "../../file-systems/file-systems.ts";
import type { Encoding } from "../../files/encoding.ts";
import { byteOrderMark } from "../../files/encoding.ts";
import { readEnds } from "../../files/file-ends.ts";
import type { Part } from "../../files/file-series.ts";
import { compressionOf } from "../../files/input-file.ts";
import { waitingFor } from "../../files/output-file.ts";
import type { Frame } from "../documents/document-output.ts";
import { framedFile } from "../documents/document-output.ts";
import { isJsonText } from "./write-objects.ts";

const HEAD_BYTES = 2 ** 16;

/** What goes around and between the objects: those of an array, under `key` if there is one, or a line each. */
export function frameOf(lines: boolean, key: string | undefined, gap: string): Frame {
  if (lines) return { opening: "", between: "\n", closing: gap, empty: "" };
  const [before, after] = key === undefined ? ["[", "]"] : [`{${JSON.stringify(key)}:[`, "]}"];
  return { opening: before + gap, between: `,${gap}`, closing: gap + after + gap, empty: before + after + gap };
}

/** Throws unless a file holds JSON Lines. Gives the line end that its last line lacks, if it does. */
async function beforeMoreLines(
  path: Location,
  current: FileInfo | undefined,
  encoding: Encoding,
): Promise<Buffer | undefined> {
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

/** A file of JSON Lines that gets more of them. */
export async function appendedLines(path: Location, encoding: Encoding, run: StepRun): Promise<Part> {
  const beforePublishing = (current: FileInfo | undefined) => beforeMoreLines(path, current, encoding);
  const part = await framedFile(path, frameOf(true, undefined, "\n"), encoding, run, {
    append: true,
    beforePublishing,
  });
  // A refusal should come before anything is committed.
  await withLocks([path], async () => beforePublishing(await statFile(path)), waitingFor(path, run));
  return part;
}
