import { basename } from "node:path";
import { pipeline } from "node:stream";
import { crc32, createInflateRaw } from "node:zlib";
import type { Entry } from "yauzl";
import { messageOf } from "../../base/errors.ts";
import type { FileInfo } from "../../sdk/file-system.ts";
import { FileChanged } from "../../sdk/file-system.ts";
import { openFile } from "../file-systems/file-systems.ts";

/** Packed data may grow to any size up to this, and beyond it by `MOST_GROWTH` times. Real text grows 5 to 50 times. */
const FREE_BYTES = 2 ** 27;
const MOST_GROWTH = 500;
const CHUNK_BYTES = 2 ** 16;
/** With room for several chunks, the next is unpacked on another thread while one is read. */
const INFLATING = { chunkSize: CHUNK_BYTES, readableHighWaterMark: 4 * CHUNK_BYTES };

function checkGrowth(unpacked: number, packed: number): void {
  if (unpacked <= FREE_BYTES || unpacked <= packed * MOST_GROWTH) return;
  throw new Error(
    `it unpacks to over ${FREE_BYTES / 2 ** 20} MB and over ${MOST_GROWTH} times its size, which is the limit for ` +
      "compressed files. If you trust it, unpack it first",
  );
}

/** Passes unpacked bytes on, until they are out of all proportion to those that were `packed` so far. */
export async function* refuseBombs(chunks: AsyncIterable<Buffer>, packed: () => number): AsyncGenerator<Buffer> {
  let unpacked = 0;
  for await (const chunk of chunks) {
    unpacked += chunk.length;
    checkGrowth(unpacked, packed());
    yield chunk;
  }
}

export interface ZipEntry {
  name: string;
  /** Nothing is unpacked until these are asked for. */
  chunks: AsyncIterable<Buffer>;
  /** The same, for a look ahead that is no progress. */
  preview?: AsyncIterable<Buffer>;
  /** How much of the whole zip lies behind, from 0 to 1. */
  progress: () => number;
}

/** Lists the files of a zip, and refuses a bomb before anything is unpacked. They can be read in any order until `close`. */
export async function openZip(file: FileInfo): Promise<{ entries: ZipEntry[]; close(): Promise<void> }> {
  const yauzl = await import("yauzl");
  const source = await openFile(file);
  class Reader extends yauzl.RandomAccessReader {
    override read(
      into: Buffer,
      offset: number,
      length: number,
      at: number,
      done: (error: Error | null, bytes?: number) => void,
    ) {
      source.read(at, at + length).then((bytes) => done(null, bytes.copy(into, offset)), done);
    }
  }
  try {
    const options = { autoClose: false, lazyEntries: true };
    const opened = await yauzl.fromRandomAccessReaderPromise(new Reader(), file.size, options);
    const listed: Entry[] = [];
    for await (const entry of opened.eachEntry()) listed.push(entry);
    // An entry that unpacks to more than it declares fails when it is read.
    const total = listed.reduce((bytes, entry) => bytes + entry.uncompressedSize, 0);
    checkGrowth(total, file.size);
    let done = 0;
    async function* read(entry: Entry, counts = true): AsyncGenerator<Buffer> {
      if (entry.compressedSize === 0 && entry.uncompressedSize === 0) return;
      if (entry.isEncrypted()) throw new Error("it is protected by a password");
      if (entry.compressionMethod !== 0 && !entry.isCompressed()) throw new Error("it is compressed in an unusual way");
      const { fileDataStart: start } = await opened.readLocalFileHeaderPromise(entry, { minimal: true });
      // The library's own streams work in small chunks, which costs more than the unpacking.
      const packed = source.chunks({ start, end: start + entry.compressedSize, chunkBytes: CHUNK_BYTES });
      const stream: AsyncIterable<Buffer> = entry.isCompressed()
        ? pipeline(packed, createInflateRaw(INFLATING), () => {})
        : packed;
      let checksum = 0;
      let size = 0;
      for await (const chunk of stream) {
        if ((size += chunk.length) > entry.uncompressedSize) throw new Error("it unpacks to more than it declares");
        if (counts) done += chunk.length;
        checksum = crc32(chunk, checksum);
        yield chunk;
      }
      if (checksum !== entry.crc32) throw new Error("it is damaged (its checksum is wrong)");
    }
    const entries = listed
      .filter(({ fileName }) => !fileName.endsWith("/"))
      .map((entry) => ({
        name: entry.fileName,
        chunks: { [Symbol.asyncIterator]: () => read(entry) },
        preview: { [Symbol.asyncIterator]: () => read(entry, false) },
        progress: () => Math.min(1, done / (total || 1)),
      }));
    return { entries, close: () => source.close() };
  } catch (error) {
    await source.close();
    if (error instanceof FileChanged) throw error;
    const reason = /central directory/i.test(messageOf(error)) ? "it is damaged or cut short" : messageOf(error);
    throw new Error(`Cannot read ${basename(file.path)} as zip: ${reason}`, { cause: error });
  }
}

export async function* zipEntries(file: FileInfo): AsyncGenerator<ZipEntry> {
  const zip = await openZip(file);
  try {
    yield* zip.entries;
  } finally {
    await zip.close();
  }
}
