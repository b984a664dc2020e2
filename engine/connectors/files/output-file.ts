import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { messageOf } from "../../base/errors.ts";
import type { Output } from "../../sdk/outputs.ts";
import type { StepRun } from "../../sdk/step.ts";
import { renamePatiently } from "../../base/system/rename.ts";
import { appendingName, draftName, removeLeftovers } from "./leftovers.ts";

export interface OutputFileOptions {
  append?: boolean;
  compression?: "none" | "gzip" | "zip";
  /** The file's name inside a zip. */
  entry?: string;
  /** Bytes that come before the first `write`, asked for at the commit, when it is known what the file holds. */
  beforeAppending?(size: number): Uint8Array;
  signal?: AbortSignal;
}

/**
 * A file that appears whole or not at all. Its bytes go to a draft beside it, which the commit renames or appends.
 * It holds nothing open, so a step may write thousands at once.
 */
export class OutputFile implements Output {
  readonly kind = "file";
  readonly name: string;
  readonly #options: OutputFileOptions;
  readonly #target: string;
  /** A device or pipe, which a rename would replace. */
  readonly #special: boolean;
  #draft: string | undefined;

  constructor(path: string, options: OutputFileOptions = {}) {
    this.name = path;
    this.#options = options;
    const existing = this.#explained(() => fs.statSync(path, { throwIfNoEntry: false }));
    if (existing?.isDirectory()) throw new Error(`Cannot write ${path}: it is a folder, not a file`);
    if (options.append && options.compression === "zip") throw new Error(`Cannot append to the zip file ${path}`);
    this.#special = existing !== undefined && !existing.isFile();
    this.#target = existing?.isFile() ? fs.realpathSync(path) : path;
    this.#explained(() => {
      if (existing) fs.accessSync(path, fs.constants.W_OK);
      else fs.mkdirSync(dirname(path), { recursive: true });
      this.#draft = this.#newDraft();
    });
  }

  /** Where the bytes are until the commit, for a library that writes files by itself. */
  get draft(): string {
    if (!this.#draft) throw new Error(`${this.name} is already finished`);
    return this.#draft;
  }

  write(bytes: Uint8Array | string): void {
    this.#explained(() => {
      const descriptor = fs.openSync(this.draft, fs.constants.O_WRONLY | fs.constants.O_APPEND);
      try {
        fs.writeFileSync(descriptor, bytes);
      } finally {
        fs.closeSync(descriptor);
      }
    });
  }

  /** Writes the whole content, and returns once it is on the disk. */
  writeFlushed(content: Uint8Array | string): void {
    const { draft } = this;
    this.#explained(() => fs.writeFileSync(draft, content, { flush: true }));
  }

  /** Writes all of a stream or generator. */
  async writeAll(chunks: AsyncIterable<Uint8Array | string>): Promise<void> {
    for await (const chunk of chunks) this.write(chunk);
  }

  /** Compresses the draft, if that was asked for. Call it once, after the last `write`. */
  async end(): Promise<void> {
    const { compression = "none", entry = basename(this.name).replace(/\.zip$/i, ""), signal } = this.#options;
    if (compression === "none") return;
    const plain = this.draft;
    try {
      this.#draft = this.#explained(() => this.#newDraft());
      const save = (chunks: AsyncIterable<Uint8Array | string>) => this.writeAll(chunks);
      if (compression === "gzip") return await pipeline(fs.createReadStream(plain), createGzip(), save, { signal });
      const zip = new (await import("yazl")).ZipFile();
      const zipped = zip.outputStream as Readable;
      zip.on("error", (error: Error) => zipped.destroy(error));
      zip.addFile(plain, entry);
      zip.end();
      await pipeline(zipped, save, { signal });
    } finally {
      fs.rmSync(plain, { force: true });
    }
  }

  async commit(): Promise<void> {
    if (!this.#draft) return;
    if (this.#special) await this.#copy(Buffer.alloc(0));
    else if (this.#options.append) await this.#append();
    else renamePatiently(this.#draft, this.#target);
    this.rollback();
  }

  rollback(): void {
    if (this.#draft) fs.rmSync(this.#draft, { force: true });
    this.#draft = undefined;
  }

  #newDraft(): string {
    const draft = join(this.#special ? tmpdir() : dirname(this.#target), draftName(basename(this.#target)));
    const mode = this.#special ? 0o600 : fs.statSync(this.#target, { throwIfNoEntry: false })?.mode;
    fs.writeFileSync(draft, "", { flag: "wx", mode });
    if (mode !== undefined) fs.chmodSync(draft, mode);
    return draft;
  }

  async #append(): Promise<void> {
    const before = fs.statSync(this.#target, { throwIfNoEntry: false });
    const size = before?.size ?? 0;
    const lead = this.#options.beforeAppending?.(size) ?? Buffer.alloc(0);
    if (!before && lead.length === 0) return renamePatiently(this.draft, this.#target);
    const marked = appendingName(this.draft, size, lead.length);
    renamePatiently(this.draft, marked);
    this.#draft = marked;
    try {
      await this.#copy(lead);
    } catch (error) {
      if (before) fs.truncateSync(this.#target, size);
      else fs.rmSync(this.#target, { force: true });
      throw error;
    }
  }

  async #copy(lead: Uint8Array): Promise<void> {
    const { draft } = this;
    async function* chunks() {
      yield lead;
      yield* fs.createReadStream(draft, { highWaterMark: 2 ** 20 });
    }
    await pipeline(Readable.from(chunks()), fs.createWriteStream(this.#target, { flags: "a" }));
  }

  #explained<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      // The path in a system error would be the draft's.
      if (error instanceof Error) Reflect.deleteProperty(error, "path");
      throw new Error(`Cannot write ${this.name}: ${messageOf(error)}`, { cause: error });
    }
  }
}

/** Starts a file that the run will commit or roll back, after clearing up what killed runs left in its folder. */
export async function createOutputFile(run: StepRun, path: string, options: OutputFileOptions = {}) {
  await run.shared(`leftovers in ${dirname(path)}`, () => removeLeftovers(dirname(path)));
  const written = await run.shared("files written", () => new Set<string>());
  // On macOS and Windows, names that differ only in letter case are usually one file.
  const key = ["darwin", "win32"].includes(process.platform) ? path.toLowerCase() : path;
  if (!options.append && written.has(key) && fs.statSync(path, { throwIfNoEntry: false })?.isFile() !== false) {
    throw new Error(`${path} would be written twice in this run, and the first rows lost. Append, or use another name`);
  }
  written.add(key);
  const file = new OutputFile(path, { signal: run.signal, ...options });
  run.output(file);
  return file;
}
