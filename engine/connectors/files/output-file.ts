import { basename, dirname } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip, gzipSync } from "node:zlib";
import { messageOf, shownPath } from "../../base/errors.ts";
import type { Draft, FileInfo, Location, WaitOptions } from "../../sdk/file-system.ts";
import type { Output } from "../../sdk/outputs.ts";
import type { Awaitable, StepRun } from "../../sdk/step.ts";
import { fileKey, fileSystemOf, readChunks, statFile, withLocks } from "../file-systems/file-systems.ts";
import { describeFile } from "./list-files.ts";

export interface OutputFileOptions extends WaitOptions {
  append?: boolean;
  comesFirst?: Output["comesFirst"];
  compression?: "none" | "gzip" | "zip";
  /** The file's name inside a zip. */
  entry?: string;
  /**
   * Called at the commit, under the file's lock, with what is there then. It may refuse, or write the draft anew.
   * The bytes that it gives are compressed like the draft, and appended before it.
   */
  beforePublishing?(current: FileInfo | undefined): Awaitable<Uint8Array | void>;
}

/** The path in a system error would be that of a draft or a lock. */
function withoutPath(error: unknown): unknown {
  if (error instanceof Error) Reflect.deleteProperty(error, "path");
  return error;
}

async function explained<Result>(path: Location, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    // A server's error starts with the location already.
    const reason = messageOf(withoutPath(error)).replace(`${path}: `, "");
    throw new Error(`Cannot write ${shownPath(path)}: ${reason}`, { cause: error });
  }
}

const startDraft = (path: Location, { signal }: WaitOptions) =>
  explained(path, () => fileSystemOf(path).draft(path, signal));

/** A file that appears whole or not at all. Its bytes go to a draft, which the commit publishes or appends. */
export class OutputFile implements Output {
  readonly kind = "file";
  readonly name: Location;
  readonly #options: OutputFileOptions;
  #draft: Draft | undefined;

  private constructor(path: Location, draft: Draft, options: OutputFileOptions) {
    this.name = path;
    this.#draft = draft;
    this.#options = options;
  }

  static async start(path: Location, options: OutputFileOptions = {}): Promise<OutputFile> {
    if (options.append && options.compression === "zip") throw new Error(`Cannot append to the zip file ${path}`);
    return new OutputFile(path, await startDraft(path, options), options);
  }

  get path(): Location {
    return this.name;
  }

  get appends(): boolean {
    return this.#options.append ?? false;
  }

  get comesFirst(): boolean {
    return this.#options.comesFirst ?? false;
  }

  /** Where the bytes are on this machine until the commit, for a library that writes files by itself. */
  get draft(): string {
    return this.#unfinished().localPath;
  }

  async write(bytes: Uint8Array | string): Promise<void> {
    const draft = this.#unfinished();
    await explained(this.name, () => draft.write(bytes));
  }

  /** Writes all of a stream or generator. */
  async writeAll(chunks: AsyncIterable<Uint8Array | string>): Promise<void> {
    for await (const chunk of chunks) await this.write(chunk);
  }

  /** Returns once what was written is on the disk. */
  async flush(): Promise<void> {
    const draft = this.#unfinished();
    await explained(this.name, () => draft.flush());
  }

  /** Starts the draft again. `fill` may read what was written so far. */
  async rewrite(fill: (written: FileInfo) => Promise<void>): Promise<void> {
    const old = this.#unfinished();
    this.#draft = await startDraft(this.name, this.#options);
    try {
      await fill(await describeFile(old.localPath));
    } finally {
      await old.discard();
    }
  }

  /** Compresses the draft, if that was asked for. Call it once, after the last `write`. */
  async end(): Promise<void> {
    const { compression = "none", entry = basename(this.name).replace(/\.zip$/i, ""), signal } = this.#options;
    if (compression === "none") return;
    const save = (chunks: AsyncIterable<Uint8Array | string>) => this.writeAll(chunks);
    await this.rewrite(async (plain) => {
      if (compression === "gzip") return pipeline(readChunks(plain), createGzip(), save, { signal });
      const zip = new (await import("yazl")).ZipFile();
      const zipped = zip.outputStream as Readable;
      zip.on("error", (error: Error) => zipped.destroy(error));
      zip.addFile(plain.path, entry);
      zip.end();
      await pipeline(zipped, save, { signal });
    });
  }

  async prepare(): Promise<void> {
    if (!this.appends) await explained(this.name, async () => this.#draft?.stage?.());
  }

  /** `modified` is the time that a new file gets, in place of that of its last write. */
  async commit(modified?: number): Promise<void> {
    if (!this.#draft) return;
    const { append, compression, beforePublishing } = this.#options;
    const publish = async () => {
      const lead = await beforePublishing?.(await statFile(this.name));
      const draft = this.#unfinished();
      // A gzip file may be a series of gzip files.
      const before = !lead?.length ? Buffer.alloc(0) : compression === "gzip" ? gzipSync(lead) : lead;
      await explained(this.name, () => (append ? draft.append(before) : draft.publish(modified)));
    };
    await withLocks([this.name], publish, this.#options);
    await this.rollback();
  }

  async rollback(): Promise<void> {
    const draft = this.#draft;
    this.#draft = undefined;
    await draft?.discard();
  }

  #unfinished(): Draft {
    if (!this.#draft) throw new Error(`${this.name} is already finished`);
    return this.#draft;
  }
}

/** How a step or entry waits for a file's lock: it heeds Stop, and says why nothing is happening. */
export const waitingFor = (path: Location, { signal, log }: Pick<StepRun, "signal" | "log">): WaitOptions => ({
  signal,
  onWait: () => log.basic(`Waiting for another run, which is writing ${path}`),
});

/** The files that a run writes, by `fileKey`. */
export const filesWritten = (run: StepRun) => run.shared("files written", () => new Set<string>());

/** Starts a file of a run, after clearing up what killed runs left in its folder. The caller registers the output. */
export async function startOutputFile(run: StepRun, path: Location, options: OutputFileOptions = {}) {
  const folder = dirname(path);
  await run.shared(`leftovers in ${folder}`, () => fileSystemOf(folder).removeLeftovers(folder));
  const written = await filesWritten(run);
  const key = await fileKey(path);
  const isRepeated = written.has(key);
  written.add(key);
  if (isRepeated && !options.append && (await statFile(path))?.regular !== false) {
    throw new Error(`${path} would be written twice in this run, and the first rows lost. Append, or use another name`);
  }
  return OutputFile.start(path, { ...waitingFor(path, run), ...options });
}

/** Starts a file that the run will commit or roll back. */
export async function createOutputFile(run: StepRun, path: Location, options?: OutputFileOptions) {
  const file = await startOutputFile(run, path, options);
  run.output(file);
  return file;
}
