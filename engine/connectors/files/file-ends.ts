import { isAscii, isUtf8 } from "node:buffer";
import { basename } from "node:path";
import type { FileInfo } from "../../sdk/file-system.ts";
import { readBytes } from "../file-systems/file-systems.ts";
import { byteOrderMark } from "./encoding.ts";
import type { Compression } from "./input-file.ts";
import { openContents } from "./input-file.ts";

const LAST_BYTES = 4096;
/** How far a file is searched for a sign of its encoding. */
const MOST_SEARCHED_BYTES = 2 ** 26;

export interface FileEnds {
  /** Its first bytes, unpacked. */
  head: Buffer;
  tail: Buffer;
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
  if (!file?.regular || file.size === 0) return { head, tail, endsLine: true };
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
  return { head, tail, endsLine: isEmpty || /[\r\n]\0*$/.test(tail.toString("latin1")) };
}

/** Whether the first characters beyond ASCII in a file are UTF-8. Undefined if it has none. */
export async function isUtf8File(file: FileInfo, compression: Compression): Promise<boolean | undefined> {
  const found: Buffer[] = [];
  let searched = 0;
  for await (const { chunks } of openContents({ ...file, label: basename(file.path) }, compression)) {
    for await (const chunk of chunks) {
      if (found.length > 0 || !isAscii(chunk)) found.push(Buffer.from(chunk));
      if (found.length > 1 || (searched += chunk.length) > MOST_SEARCHED_BYTES) break;
    }
  }
  if (found.length === 0) return undefined;
  const bytes = Buffer.concat(found);
  // The last character may be cut off.
  return isUtf8(found.length > 1 ? bytes.subarray(0, bytes.findLastIndex((byte) => byte < 0x80) + 1) : bytes);
}
