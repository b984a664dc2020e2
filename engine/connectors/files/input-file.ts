import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { withoutQuery } from "../../../shared/addresses.ts";
import { messageOf } from "../../base/errors.ts";
import { FileChanged } from "../../sdk/file-system.ts";
import { setting } from "../../sdk/settings.ts";
import { openFile } from "../file-systems/file-systems.ts";
import type { ListedFile } from "./list-files.ts";
import { refuseBombs, zipEntries } from "./zip.ts";

const compressions = { none: "None", gzip: "gzip", zip: "zip" };

export type Compression = keyof typeof compressions;

export const compressionSetting = setting
  .choice("Compression", compressions, { advanced: true, placeholder: "By the file's ending" })
  .optional();

export const compressionOf = (path: string, chosen?: Compression): Compression =>
  chosen ?? (/\.gz$/i.test(withoutQuery(path)) ? "gzip" : /\.zip$/i.test(withoutQuery(path)) ? "zip" : "none");

/** The bytes of a file, or of one file in a zip. They must be read, or left, before the next is asked for. */
export interface Content {
  label: string;
  chunks: AsyncIterable<Buffer>;
  /** How much of the file on disk has been read, from 0 to 1. */
  progress(): number;
}

/** What archivers on macOS add to a zip. */
const isClutter = (name: string) => /(^|\/)(__MACOSX\/|\.DS_Store$)/.test(name);

async function* named(chunks: AsyncIterable<Buffer>, label: string, compression: Compression) {
  try {
    yield* chunks;
  } catch (error) {
    if (error instanceof FileChanged) throw error;
    const what = compression === "none" ? label : `${label} as ${compression}`;
    throw new Error(`Cannot read ${what}: ${messageOf(error)}`, { cause: error });
  }
}

/** Opens a file, unpacking it if it is compressed. A zip gives each file in it. */
export async function* openContents(file: ListedFile, chosen?: Compression): AsyncGenerator<Content> {
  const compression = compressionOf(file.path, chosen);
  if (compression === "zip") {
    for await (const { name, chunks, progress } of zipEntries(file)) {
      const label = `${file.label}/${name}`;
      if (!isClutter(name)) yield { label, chunks: named(chunks, label, compression), progress };
    }
    return;
  }
  const opened = await openFile(file);
  let bytesRead = 0;
  async function* counted() {
    for await (const chunk of opened.chunks()) {
      bytesRead += chunk.length;
      yield chunk;
    }
  }
  const gunzip =
    compression === "gzip" ? pipeline(counted(), createGunzip({ chunkSize: 2 ** 18 }), () => {}) : undefined;
  try {
    const chunks = gunzip ? refuseBombs(gunzip, () => gunzip.bytesWritten) : counted();
    const progress = () => Math.min(1, bytesRead / (file.size || 1));
    yield { label: file.label, chunks: named(chunks, file.label, compression), progress };
  } finally {
    gunzip?.destroy();
    await opened.close();
  }
}
