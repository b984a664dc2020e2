import { appendFileSync, closeSync, openSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { constants, gunzipSync, gzipSync } from "node:zlib";
import { readRange } from "../../base/system/read-range.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { rootRun, runFolder } from "./folder.ts";

/*
 * A run and its children share one log, which is a row of segments that each hold whole lines. Only the last is plain
 * text, so that every line is on the disk as soon as it is logged. A segment that is full is compressed. Names give the
 * positions in the whole log: log.tsv, log.START.tsv and log.START-END.tsv.gz.
 */

const SEGMENT_BYTES = 2 * 2 ** 20;
/** The last segment stays plain below this size, as compressing it would save next to nothing. */
const SMALL_BYTES = 64 * 2 ** 10;
const SEGMENT_NAME = /^log(?:\.(\d+)(?:-(\d+))?)?\.tsv(?:\.gz)?$/;

interface Segment {
  file: string;
  start: number;
  end: number;
  compressed: boolean;
}

const logFolder = (run: string) => runFolder(rootRun(run));

/** In order. While a segment is being compressed it is there twice, and then its compressed form counts. */
function listSegments(folder: string): Segment[] {
  const byStart = new Map<number, Segment>();
  for (const name of unlessMissing(() => readdirSync(folder)) ?? []) {
    const [matched, from = "0", to] = SEGMENT_NAME.exec(name) ?? [];
    const start = Number(from);
    if (!matched || byStart.get(start)?.compressed) continue;
    const file = join(folder, name);
    const compressed = to !== undefined;
    const end = compressed ? Number(to) : start + (statSync(file, { throwIfNoEntry: false })?.size ?? 0);
    byStart.set(start, { file, start, end, compressed });
  }
  return [...byStart.values()].sort((one, other) => one.start - other.start);
}

/** Adds lines at the end of a run's log. */
export class LogWriter {
  readonly #folder: string;
  #start: number;
  #end: number;
  #descriptor: number | undefined;

  constructor(run: string) {
    this.#folder = logFolder(run);
    const last = listSegments(this.#folder).at(-1);
    this.#end = last?.end ?? 0;
    this.#start = last && !last.compressed ? last.start : this.#end;
  }

  get #file(): string {
    return join(this.#folder, this.#start === 0 ? "log.tsv" : `log.${this.#start}.tsv`);
  }

  append(lines: string): void {
    const bytes = Buffer.from(lines);
    this.#descriptor ??= openSync(this.#file, "a");
    appendFileSync(this.#descriptor, bytes);
    this.#end += bytes.length;
    if (this.#end - this.#start >= SEGMENT_BYTES) this.close();
  }

  /** Closes the last segment. A later line starts the next. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    if (this.#end - this.#start < SMALL_BYTES) return;
    const plain = this.#file;
    const packed = gzipSync(readFileSync(plain), { level: constants.Z_BEST_SPEED });
    replaceFile(join(this.#folder, `log.${this.#start}-${this.#end}.tsv.gz`), packed, true);
    this.#start = this.#end;
    rmSync(plain, { force: true });
  }
}

/** A run's log as one sequence of bytes, which another process may be adding to. */
export class LogBytes {
  readonly #folder: string;
  #segments: Segment[] = [];
  #unpacked: { file: string; bytes: Buffer } | undefined;

  constructor(run: string) {
    this.#folder = logFolder(run);
  }

  /** Looks for new lines, and gives the size of the whole log. */
  refresh(): number {
    this.#segments = listSegments(this.#folder);
    return this.#segments.at(-1)?.end ?? 0;
  }

  /** Ends early at the end of a segment, which is also the end of a line. */
  read(from: number, to: number): Buffer {
    const bytes = unlessMissing(() => this.#read(from, to));
    if (bytes) return bytes;
    // The segment has been compressed since the last look.
    this.refresh();
    return this.#read(from, to) ?? Buffer.alloc(0);
  }

  #read(from: number, to: number): Buffer | undefined {
    const segment = this.#segments.find(({ start, end }) => start <= from && from < end);
    if (!segment) return undefined;
    const { file, start, end, compressed } = segment;
    const range = [from - start, Math.min(to, end) - start] as const;
    if (!compressed) return readRange(file, ...range);
    if (this.#unpacked?.file !== file) this.#unpacked = { file, bytes: gunzipSync(readFileSync(file)) };
    return this.#unpacked.bytes.subarray(...range);
  }
}
