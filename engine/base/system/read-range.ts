import { closeSync, openSync, readSync } from "node:fs";

/** The bytes of an open file from `start` up to `end`, or fewer where it ends sooner. */
export function readFrom(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(Math.max(0, end - start));
  let length = 0;
  while (length < bytes.length) {
    const read = readSync(descriptor, bytes, length, bytes.length - length, start + length);
    if (read === 0) break;
    length += read;
  }
  return bytes.subarray(0, length);
}

/** The same by a path. It is for Samovar's own files: those of a flow are read through their file system. */
export function readRange(path: string, start: number, end: number): Buffer {
  const descriptor = openSync(path, "r");
  try {
    return readFrom(descriptor, start, end);
  } finally {
    closeSync(descriptor);
  }
}
