import * as fs from "node:fs";
import { promisify } from "node:util";
import { errorCode } from "../../../base/errors.ts";
import { statOf } from "../../../base/system/paths.ts";
import { readFrom, readRange } from "../../../base/system/read-range.ts";
import type { FileInfo, OpenFile } from "../../../sdk/file-system.ts";
import { FileChanged } from "../../../sdk/file-system.ts";

const CHUNK_BYTES = 2 ** 18;
const readLater = promisify(fs.read);

/** What shows a change of content; when anything last changed; and what else that may have been. */
export const versionOf = ({ ino, size, mtimeMs, ctimeMs, nlink, mode, uid, gid }: fs.Stats) =>
  `${ino}:${size}:${mtimeMs} ${ctimeMs} ${nlink}:${mode}:${uid}:${gid}`;

function hasSameContent(file: FileInfo, stats: fs.Stats): boolean {
  const version = versionOf(stats);
  if (version === file.version) return true;
  const [content, , attributes] = version.split(" ");
  const [oldContent, , oldAttributes] = file.version.split(" ");
  if (content !== oldContent) return false;
  // A program may rewrite a file and put its time back. Only ctime shows that, and a new owner, mode or name moves it
  // too. Outside Linux, so do indexers and sync clients, all day long.
  return process.platform !== "linux" || attributes !== oldAttributes || statOf(file.path)?.ino !== stats.ino;
}

function startsWith(path: string, start: string): boolean {
  const { size } = fs.statSync(start);
  for (let at = 0; at < size; at += CHUNK_BYTES) {
    const end = Math.min(size, at + CHUNK_BYTES);
    if (!readRange(path, at, end).equals(readRange(start, at, end))) return false;
  }
  return true;
}

/**
 * The descriptor keeps the version when the file is replaced, and a check after each read notices a change in place.
 * Ranges are read without the thread pool, which costs more than a read from the system's cache.
 */
export function openRegularFile(file: FileInfo): OpenFile {
  let descriptor: number | undefined;
  const reading = new Set<Promise<unknown>>();
  try {
    descriptor = fs.openSync(file.path, "r");
  } catch (error) {
    throw errorCode(error) === "ENOENT" ? new FileChanged(file.path) : error;
  }

  function opened(): number {
    if (descriptor === undefined) throw new Error(`${file.path} is already closed`);
    return descriptor;
  }

  function check(stats: fs.Stats | undefined): void {
    if (!stats || !hasSameContent(file, stats)) throw new FileChanged(file.path);
  }

  function startReading(start: number, length: number): Promise<Buffer> {
    const chunk = readLater(opened(), Buffer.allocUnsafeSlow(length), 0, length, start).then(({ buffer, bytesRead }) =>
      buffer.subarray(0, bytesRead),
    );
    const forget = () => reading.delete(chunk);
    reading.add(chunk);
    chunk.then(forget, forget);
    return chunk;
  }

  // The files under /proc have the size 0, whatever they hold.
  const size = file.size > 0 || fs.fstatSync(descriptor).size > 0 ? file.size : Infinity;
  async function read(start: number, end: number): Promise<Buffer> {
    const bytes = readFrom(opened(), start, Math.min(end, size));
    check(fs.fstatSync(opened()));
    return bytes;
  }
  return {
    read,
    async *chunks({ start = 0, end = size, chunkBytes = CHUNK_BYTES } = {}) {
      const last = Math.min(end, size);
      // With only one chunk there is nothing to read ahead.
      if (start < last && last - start <= chunkBytes) {
        const chunk = await read(start, last);
        if (chunk.length > 0) yield chunk;
        return;
      }
      const next = () => (start < last ? startReading(start, Math.min(chunkBytes, last - start)) : undefined);
      for (let coming = next(); coming;) {
        const chunk = await coming;
        check(fs.fstatSync(opened()));
        if (chunk.length === 0) return;
        start += chunk.length;
        coming = next();
        yield chunk;
      }
    },
    localPath: async () => file.path,
    checkLocalPath: async () => check(statOf(file.path)),
    async copyTo(localPath) {
      await fs.promises.copyFile(file.path, localPath);
      const now = statOf(file.path);
      // A log may grow while it is copied. The copy is then good if the file still starts with it.
      const isSame = now && hasSameContent(file, now);
      if (!isSame && !(now?.isFile() && startsWith(file.path, localPath))) throw new FileChanged(file.path);
      if (isSame && now.size > size) fs.truncateSync(localPath, size);
    },
    async close() {
      const closing = descriptor;
      descriptor = undefined;
      if (reading.size > 0) await Promise.allSettled(reading);
      if (closing !== undefined) fs.closeSync(closing);
    },
  };
}

/** A pipe or device has no versions, and opening it may wait for a writer. */
export function openPipe({ path }: FileInfo): OpenFile {
  let stream: fs.ReadStream | undefined;
  return {
    read: () => Promise.reject(new Error(`${path} is a pipe or device, which can only be read from start to end`)),
    chunks: () => (stream = fs.createReadStream(path, { highWaterMark: CHUNK_BYTES })),
    localPath: async () => path,
    async checkLocalPath() {},
    copyTo: (localPath) => fs.promises.copyFile(path, localPath),
    close: async () => void stream?.destroy(),
  };
}
