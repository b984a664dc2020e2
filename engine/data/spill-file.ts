import { randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Batch } from "./batch.ts";
import { packBatch, unpackBatch } from "./pack.ts";
import { messageOf } from "../base/errors.ts";

/** Where some bytes are in a spill file. */
export interface Extent {
  position: number;
  length: number;
}

let spilled = 0;

/** All that this thread has written to temporary files. */
export const spilledBytes = () => spilled;

function explained<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const advice = "Free some space, or set TMPDIR (TEMP on Windows) to a folder with more";
    throw new Error(`Could not write temporary rows to ${tmpdir()}: ${messageOf(error)}. ${advice}`, { cause: error });
  }
}

/** A temporary file. Its name is removed at once, so the system frees it however the process ends. */
export class SpillFile {
  #descriptor: number | undefined;
  #size = 0;

  append(bytes: Uint8Array): Extent {
    const position = this.#size;
    explained(() => {
      const descriptor = (this.#descriptor ??= openNameless());
      for (let done = 0; done < bytes.length;) {
        done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
      }
    });
    this.#size += bytes.length;
    spilled += bytes.length;
    return { position, length: bytes.length };
  }

  read({ position, length }: Extent, into: Buffer = Buffer.allocUnsafeSlow(length)): Buffer {
    for (let done = 0; done < length;) {
      const count = readSync(this.#descriptor ?? -1, into, done, length - done, position + done);
      if (count === 0) throw new Error("A temporary file ended early");
      done += count;
    }
    return into.subarray(0, length);
  }

  appendBatch(batch: Batch): Extent {
    return this.append(packBatch(batch));
  }

  readBatch(extent: Extent): Batch {
    return unpackBatch(this.read(extent));
  }

  /** Frees the file. Appending again starts a new one. */
  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
    this.#size = 0;
  }
}

function openNameless(): number {
  const path = join(tmpdir(), `samovar-${randomUUID()}.tmp`);
  const descriptor = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return descriptor;
}
