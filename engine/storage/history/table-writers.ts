// For each name of a table, the runs that wrote it. A retry asks this whether another flow has written since.
import { hash } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { statOf } from "../../base/system/paths.ts";
import { nameParts } from "../../connectors/databases/drivers/sql-text.ts";
import { jsonLines, readJsonLines, replaceFile } from "../formats/stored-files.ts";
import { historyFolder } from "./folder.ts";

const MOST_BYTES = 256 * 2 ** 10;
const KEPT_LINES = 1000;

/** A line without a run stands for all that were dropped from the list. */
interface Writer {
  run?: string;
  at: number;
}

const listFile = (table: string) =>
  join(historyFolder(), "table-writers", `${hash("sha1", nameParts(table).at(-1)!.toLowerCase())}.jsonl`);

export function noteWriter(table: string, run: string): void {
  const file = listFile(table);
  mkdirSync(dirname(file), { recursive: true });
  if ((statOf(file)?.size ?? 0) > MOST_BYTES) {
    const [oldest, ...kept] = readJsonLines<Writer>(file).slice(-KEPT_LINES);
    replaceFile(file, jsonLines([{ at: oldest.at }, ...kept]));
  }
  appendFileSync(file, jsonLines([{ run, at: Date.now() } satisfies Writer]));
}

export function writersSince(table: string, time: number): (string | undefined)[] {
  const later = readJsonLines<Writer>(listFile(table)).filter(({ at }) => at >= time);
  return [...new Set(later.map(({ run }) => run))];
}
