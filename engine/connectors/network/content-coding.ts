// Undoes the compression that an answer's Content-Encoding names.
import type { Transform } from "node:stream";
import { pipeline } from "node:stream";
import zlib from "node:zlib";
import { messageOf } from "../../base/errors.ts";

/** An answer may grow to this size whatever it was sent as. Past that, only by `MOST_EXPANSION`. */
const FREE_BYTES = 2 ** 28;
/** Tables of data shrink to a tenth, or at most a hundredth. */
const MOST_EXPANSION = 500;
const MOST_CODINGS = 3;

type Chunks = AsyncIterable<Buffer>;

const decompressors: Record<string, ((start: Buffer) => Transform) | undefined> = {
  gzip: () => zlib.createGunzip(),
  "x-gzip": () => zlib.createGunzip(),
  // Many servers leave out zlib's header, whose first byte names method 8.
  deflate: ([first]) => ((first & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw()),
  br: () => zlib.createBrotliDecompress(),
  zstd: "createZstdDecompress" in zlib ? () => zlib.createZstdDecompress() : undefined,
  compress: undefined,
  "x-compress": undefined,
};

/** The compressions in a header, in the order that they were applied. Servers also put such words as `UTF-8` there. */
export const codingsOf = (header: string | string[] = "") =>
  String(header)
    .toLowerCase()
    .split(/[\s,]+/)
    .filter((name) => Object.hasOwn(decompressors, name));

async function* undo(coding: string, chunks: Chunks): Chunks {
  const iterator = chunks[Symbol.asyncIterator]();
  const first = await iterator.next();
  // The answer to HEAD names a coding too.
  if (first.done) return;
  const create = decompressors[coding];
  if (!create) throw new Error(`its answer is compressed with ${coding}, which cannot be read here`);
  let ofSource: unknown;
  async function* whole() {
    yield first.value;
    try {
      yield* { [Symbol.asyncIterator]: () => iterator };
    } catch (error) {
      throw (ofSource = error);
    }
  }
  try {
    yield* pipeline(whole, create(first.value), () => {});
  } catch (error) {
    throw ofSource ?? new Error(`its answer is not valid ${coding} (${messageOf(error)})`, { cause: error });
  }
}

export async function* decompressed(chunks: Chunks, codings: string[], freeBytes = FREE_BYTES): Chunks {
  if (codings.length > MOST_CODINGS) throw new Error(`its answer is compressed ${codings.length} times over`);
  let sent = 0;
  let size = 0;
  async function* counted() {
    for await (const chunk of chunks) {
      sent += chunk.length;
      yield chunk;
    }
  }
  for await (const chunk of codings.reduceRight<Chunks>((inner, coding) => undo(coding, inner), counted())) {
    size += chunk.length;
    if (size > freeBytes && size > sent * MOST_EXPANSION)
      throw new Error(`its compressed answer grows to more than ${MOST_EXPANSION} times its size`);
    yield chunk;
  }
}
