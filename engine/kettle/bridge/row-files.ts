// Rows go to Kettle and come back in serialised files.
import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { pipeline as pipe } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { Field } from "../../../shared/fields.ts";
import type { Conventions } from "../../../shared/flow.ts";
import type { Layout } from "../../connectors/formats/cube/header.ts";
import { headerBytes } from "../../connectors/formats/cube/header.ts";
import { CubeReader } from "../../connectors/formats/cube/read-cube.ts";
import { rowEncoder } from "../../connectors/formats/cube/write-cube.ts";
import type { Batch } from "../../data/batch.ts";
import { ValueError } from "../../base/errors.ts";
import type { Reject } from "../../data/value.ts";

/** For rows that have no error hop to go to. */
export const refuseRow: Reject = (_, failure) => {
  throw new ValueError(failure);
};

export class RowsForKettle {
  readonly #gzip = createGzip({ level: 1 });
  readonly #written: Promise<void>;
  readonly #encode: ReturnType<typeof rowEncoder>;

  constructor(path: string, fields: Field[], layout: Layout, conventions: Conventions) {
    this.#encode = rowEncoder(fields, layout, conventions);
    this.#written = pipeline(this.#gzip, createWriteStream(path, { mode: 0o600 }));
    // `add` and `end` report it.
    this.#written.catch(() => {});
    this.#gzip.write(headerBytes(fields, layout, conventions));
  }

  async add(batch: Batch, reject = refuseRow): Promise<void> {
    const { bytes } = this.#encode(batch, reject).slices;
    const failure = await new Promise((resolve) => this.#gzip.write(bytes, resolve));
    if (failure) await this.#written;
  }

  end(): Promise<void> {
    this.#gzip.end();
    return this.#written;
  }

  async abandon(): Promise<void> {
    this.#gzip.destroy();
    await this.#written.catch(() => {});
  }
}

/** Gives a file that Kettle has written once, and closes it afterwards. It gives nothing for one with no header. */
export async function* rowsFromKettle(path: string): AsyncGenerator<CubeReader> {
  if (!existsSync(path)) throw new Error("Kettle ended without doing its work. A detailed log shows what it printed");
  const chunks = pipe(createReadStream(path), createGunzip({ chunkSize: 2 ** 18 }), () => {});
  try {
    const cube = await CubeReader.open(chunks, "Kettle's answer");
    if (cube) yield cube;
  } finally {
    chunks.destroy();
  }
}
