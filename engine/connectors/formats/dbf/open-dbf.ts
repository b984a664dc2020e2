import { isAscii, isUtf8 } from "node:buffer";
import type { Field } from "../../../../shared/fields.ts";
import { messageOf, SettingError } from "../../../base/errors.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { FileChanged } from "../../../sdk/file-system.ts";
import { openFile, readBytes } from "../../file-systems/file-systems.ts";
import { encodingOf } from "../../files/encoding.ts";
import type { ListedFile } from "../../files/list-files.ts";
import type { RawTable } from "../records/raw-table.ts";
import { TableBuilder } from "../records/raw-table.ts";
import type { CellFormat } from "./cells.ts";
import { cellFormat } from "./cells.ts";
import { companion, openMemos } from "./memos.ts";
import { counted } from "../../../../shared/run-words.ts";

/** The marks that stand for each encoding in byte 29 of the header. */
const codePages = Object.entries({
  cp437: [0x01, 0x09, 0x0b, 0x0d, 0x0f, 0x11, 0x15, 0x18, 0x19, 0x1b],
  cp850: [0x02, 0x0a, 0x0e, 0x10, 0x12, 0x14, 0x16, 0x1a, 0x1d, 0x25, 0x37],
  cp852: [0x1f, 0x22, 0x23, 0x40, 0x64, 0x87],
  cp857: [0x6b, 0x88],
  cp860: [0x24],
  cp865: [0x08, 0x17, 0x66],
  cp866: [0x26, 0x65],
  shift_jis: [0x13, 0x7b],
  gbk: [0x4d, 0x7a],
  cp949: [0x4e, 0x79],
  big5: [0x4f, 0x78],
  "windows-1250": [0xc8],
  "windows-1251": [0xc9],
  "windows-1252": [0x03, 0x57, 0x58, 0x59],
  "windows-1253": [0xcb],
  "windows-1254": [0xca],
  "windows-1255": [0x7d],
  "windows-1256": [0x7e],
  "windows-1257": [0xcc],
  "windows-874": [0x50, 0x7c],
});

const END_OF_FIELDS = 0x0d;
const DELETED = 0x2a;
const NULLABLE = 2;
const BYTES_AT_ONCE = 2 ** 20;

interface DbfColumn {
  field: Field;
  read: CellFormat["read"];
  memoBlock: CellFormat["memoBlock"];
  /** Its first byte in a row. */
  start: number;
  /** Which of the row's flags says that it is null, or -1. */
  bit: number;
}

/** Opens a table of dBase III or IV, FoxPro or Clipper. */
export async function openDbf(file: ListedFile, chosenEncoding: string | undefined, environment: Environment) {
  const { path, size, label } = file;
  function fail(reason: string): never {
    throw new Error(`${label} cannot be read as a dBase table: ${reason}`);
  }
  const head = await readBytes(file, 0, 32);
  if (head.length < 32) fail("it is too short");
  const count = head.readUInt32LE(4);
  const headerSize = head.readUInt16LE(8);
  const recordSize = head.readUInt16LE(10);
  if (headerSize < 65 || headerSize > size || head[2] > 12 || head[3] > 31) fail("its header is not that of one");
  if ((head[0] & 7) === 4) fail("the format of dBase 7 is not supported");
  if (headerSize + count * recordSize > size) fail(`it is cut short, and lacks part of its ${counted(count, "row")}`);
  const page = await companion(path, ".cpg");
  const named =
    page &&
    (await readBytes(page))
      .toString("latin1")
      .trim()
      .replace(/^(ANSI )?(?=\d{3,4}$)/, "cp");
  const encoding = await encodingOf(
    chosenEncoding || named || codePages.find(([, marks]) => marks.includes(head[29]))?.[0],
    environment,
  );
  function decode(bytes: Buffer): string {
    // Elsewhere this name is taken for windows-1252, whose extra letters would be wrong in a file from DOS.
    if (isAscii(bytes) || encoding.name === "ISO-8859-1") return bytes.toString("latin1");
    const decoded = encoding.decoder()(bytes);
    if (isUtf8(decoded)) return decoded.toString();
    throw new SettingError(
      "encoding",
      `${label} has text that is not valid ${encoding.name}. Set Encoding to the file's own, such as windows-1252 or cp850`,
    );
  }

  const memosOfRow = new Map<number, Buffer>();
  const texts = { decode, memo: (block: number) => memosOfRow.get(block)! };

  const header = await readBytes(file, 0, headerSize);
  const columns: DbfColumn[] = [];
  let offset = 1;
  let nullables = 0;
  let nullFlags = -1;
  for (let at = 32; at + 32 <= headerSize && header[at] !== END_OF_FIELDS; at += 32) {
    const name = decode(header.subarray(at, Math.min(at + 11, header.indexOf(0, at) >>> 0))).trim();
    const letter = String.fromCharCode(header[at + 11]);
    const length = letter === "C" ? header.readUInt16LE(at + 16) : header[at + 16];
    const start = (offset += length) - length;
    if (letter === "0") {
      nullFlags = start;
      continue;
    }
    const { format, read, memoBlock } =
      cellFormat(letter, length, header[at + 17], texts) ??
      fail(`the type ${letter} of its column ${name} is not supported`);
    const bit = header[at + 18] & NULLABLE ? nullables++ : -1;
    columns.push({ field: { name: name || `field_${columns.length + 1}`, ...format }, read, memoBlock, start, bit });
  }
  if (offset > recordSize || columns.length === 0) fail("its columns do not fit its rows");

  const isNull = ({ bit }: DbfColumn, bytes: Buffer, at: number) =>
    bit >= 0 && nullFlags >= 0 && (bytes[at + nullFlags + (bit >> 3)] >> (bit & 7)) & 1;

  function readRow(chosen: DbfColumn[], table: TableBuilder, at: number): void {
    for (let index = 0; index < chosen.length; index++) {
      const column = chosen[index];
      if (!isNull(column, table.bytes, at)) column.read(table, index, at + column.start);
    }
  }

  /** The rows that are not marked as deleted, with the columns at these positions. */
  async function* tables(places: number[]): AsyncGenerator<{ table: RawTable; progress: number }> {
    const chosen = places.map((place) => columns[place]);
    const withMemos = chosen.filter(({ memoBlock }) => memoBlock);
    const memoFile = withMemos.length > 0 ? await companion(path, ".fpt", ".dbt") : undefined;
    let memos: Awaited<ReturnType<typeof openMemos>> | undefined;
    async function fetchMemos(bytes: Buffer, at: number): Promise<void> {
      memosOfRow.clear();
      for (const column of withMemos) {
        const block = isNull(column, bytes, at) ? 0 : column.memoBlock!(bytes, at + column.start);
        if (!block) continue;
        memos ??= await openMemos(memoFile);
        memosOfRow.set(block, await memos.read(block));
      }
    }

    const opened = await openFile(file);
    try {
      for (let row = 0; row < count;) {
        const end = Math.min(count, row + Math.ceil(BYTES_AT_ONCE / recordSize));
        const bytes = await opened.read(headerSize + row * recordSize, headerSize + end * recordSize);
        const table = new TableBuilder(bytes, chosen.length);
        try {
          for (let at = 0; row < end && !table.isFull; row++, at += recordSize) {
            if (bytes[at] === DELETED) continue;
            if (withMemos.length > 0) await fetchMemos(bytes, at);
            readRow(chosen, table, at);
            table.endRow(row + 1);
          }
        } catch (error) {
          if (error instanceof SettingError || error instanceof FileChanged) throw error;
          fail(`${messageOf(error)} (row ${row + 1})`);
        }
        yield { table: table.finish(), progress: row / count };
      }
    } finally {
      await opened.close();
      await memos?.close();
    }
  }

  return { fields: columns.map(({ field }) => field), tables };
}
