import { basename, dirname, parse } from "node:path";
import { sameName } from "../../../../shared/names.ts";
import type { FileInfo, Location, OpenFile } from "../../../sdk/file-system.ts";
import { listFolder, openFile, readBytes, statFile } from "../../file-systems/file-systems.ts";

const END_OF_TEXT = 0x1a;

/** The file beside a table with one of these endings, in any letter case. */
export async function companion(path: Location, ...endings: string[]): Promise<FileInfo | undefined> {
  const { name } = parse(path);
  const beside = await listFolder(dirname(path));
  const found = beside.find((each) => endings.some((ending) => sameName(basename(each), name + ending)));
  return found === undefined ? undefined : statFile(found);
}

async function readMemo(opened: OpenFile, size: number, start: number, foxPro: boolean): Promise<Buffer> {
  const lead = await opened.read(start, Math.min(size, start + 8));
  const sized = lead.length === 8 && (foxPro || lead.readUInt32BE(0) === 0xffff0800);
  const end = !sized ? start + 1 : start + (foxPro ? 8 + lead.readUInt32BE(4) : lead.readUInt32LE(4));
  if (!(end <= size)) throw new Error("its memo file is cut short");
  if (sized) return opened.read(start + 8, end);
  for (let length = 512; ; length *= 4) {
    const bytes = await opened.read(start, start + length);
    if (bytes.includes(END_OF_TEXT)) return bytes.subarray(0, bytes.indexOf(END_OF_TEXT));
    if (bytes.length < length) return bytes;
  }
}

/** Reads the long texts that are kept in a file of their own, by their block. */
export async function openMemos(file: FileInfo | undefined) {
  if (!file) throw new Error("its memo file (.dbt or .fpt) is missing");
  const head = await readBytes(file, 0, 22);
  if (head.length < 22) throw new Error("its memo file is cut short");
  const foxPro = /fpt$/i.test(file.path);
  const blockSize = (foxPro ? head.readUInt16BE(6) : head.readUInt16LE(20)) || 512;
  const opened = await openFile(file);
  return {
    read: (block: number) => readMemo(opened, file.size, block * blockSize, foxPro),
    close: () => opened.close(),
  };
}
