import { gunzipSync, gzipSync } from "node:zlib";

/** Results share no memory with what they were made of. */
export interface Codec {
  compress(bytes: Uint8Array): Uint8Array;
  /** `size` is what the page's header says that the result has. */
  decompress(bytes: Uint8Array, size: number): Uint8Array;
}

/** Electron forbids buffers whose memory is not its own. */
const COPIED = { copyOutputData: true };
const ZSTD_LEVEL = 3;

const loaders = {
  UNCOMPRESSED: async () => ({ compress: (bytes) => Buffer.from(bytes), decompress: (bytes) => Buffer.from(bytes) }),
  GZIP: async () => ({
    compress: (bytes) => gzipSync(bytes),
    decompress: (bytes, size) => gunzipSync(bytes, { maxOutputLength: size || 1 }),
  }),
  async SNAPPY() {
    const { compressSync, uncompressSync } = await import("snappy");
    return {
      compress: (bytes) => compressSync(bytes, COPIED),
      decompress: (bytes) => uncompressSync(bytes, COPIED) as Buffer,
    };
  },
  async ZSTD() {
    const { init, compress, decompress } = await import("@bokuweb/zstd-wasm");
    await init();
    return {
      compress: (bytes) => compress(bytes, ZSTD_LEVEL),
      decompress: (bytes, size) => decompress(bytes, { defaultHeapSize: size }),
    };
  },
} satisfies Record<string, () => Promise<Codec>>;

export type CodecName = keyof typeof loaders;

const loaded: Partial<Record<CodecName, Promise<Codec>>> = {};

export const isCodec = (name: string): name is CodecName => Object.hasOwn(loaders, name);

export const loadCodec = (name: CodecName) => (loaded[name] ??= loaders[name]());
