import { basename } from "node:path";
import type { FileInfo } from "../../sdk/file-system.ts";
import { readBytes } from "../file-systems/file-systems.ts";
import { byteOrderMark } from "./encoding.ts";
import type { Compression } from "./input-file.ts";
import { openContents } from "./input-file.ts";

const LAST_BYTES = 4;

export interface FileEnds {
  /** Its first bytes, unpacked. */
  head: Buffer;
  /** Whether more can follow without running into its last line. */
  endsLine: boolean;
}

/** What a writer must know of a text file before it appends. A gzip file has to be read through for that. */
export async function readEnds(
  file: FileInfo | undefined,
  compression: Compression,
  headBytes: number,
): Promise<FileEnds> {
  let head: Buffer = Buffer.alloc(0);
  let tail = head;
  if (!file?.regular || file.size === 0) return { head, endsLine: true };
  if (compression === "none") {
    head = await readBytes(file, 0, headBytes);
    tail = await readBytes(file, Math.max(0, file.size - LAST_BYTES));
  } else {
    for await (const { chunks } of openContents({ ...file, label: basename(file.path) }, compression)) {
      for await (const chunk of chunks) {
        if (head.length < headBytes) head = Buffer.concat([head, chunk]);
        tail = Buffer.concat([tail, chunk.subarray(-LAST_BYTES)]).subarray(-LAST_BYTES);
      }
    }
  }
  const isEmpty = head.length === (byteOrderMark(head)?.length ?? 0);
  // In UTF-16 and UTF-32, zero bytes may follow the line end.
  return { head, endsLine: isEmpty || /[\r\n]\0*$/.test(tail.toString("latin1")) };
}
