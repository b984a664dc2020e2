import { readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { sameName } from "../../../../shared/names.ts";
import { readRange } from "../../files/read-range.ts";

const END_OF_TEXT = 0x1a;

/** The file beside a table with one of these endings, in any letter case. */
export function companion(path: string, ...endings: string[]): string | undefined {
  const { dir, name } = parse(path);
  const found = readdirSync(dir).find((each) => endings.some((ending) => sameName(each, name + ending)));
  return found && join(dir, found);
}

/** Reads the long texts that are kept in a file of their own, by their block. */
export function memoReader(table: string): (block: number) => Buffer {
  const path = companion(table, ".fpt", ".dbt");
  if (!path) throw new Error("its memo file (.dbt or .fpt) is missing");
  const [head, { size }, foxPro] = [readRange(path, 0, 22), statSync(path), /fpt$/i.test(path)];
  const blockSize = (foxPro ? head.readUInt16BE(6) : head.readUInt16LE(20)) || 512;
  return (block) => {
    const start = block * blockSize;
    const lead = readRange(path, start, Math.min(size, start + 8));
    const sized = lead.length === 8 && (foxPro || lead.readUInt32BE(0) === 0xffff0800);
    const end = !sized ? start + 1 : start + (foxPro ? 8 + lead.readUInt32BE(4) : lead.readUInt32LE(4));
    if (!(end <= size)) throw new Error("its memo file is cut short");
    if (sized) return readRange(path, start + 8, end);
    for (let length = 512; ; length *= 4) {
      const bytes = readRange(path, start, start + length);
      if (bytes.includes(END_OF_TEXT)) return bytes.subarray(0, bytes.indexOf(END_OF_TEXT));
      if (bytes.length < length) return bytes;
    }
  };
}
