import { createHash } from "node:crypto";
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import type { KeptStep } from "../../../../shared/api/changes.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { Failure, RowSource } from "../../../../shared/run.ts";
import { homeFolder } from "../../../base/home.ts";
import { renamePatiently } from "../../../base/system/rename.ts";
import { isRunning } from "../../../base/system/running.ts";
import { Batch } from "../../../data/batch.ts";
import { packBatch, unpackBatch } from "../../../data/pack.ts";
import { Sources } from "../../../runtime/transformations/sources.ts";
import type { Basis, WatchedFiles } from "./basis.ts";

const MOST_DAYS = 7;
const ABOUT = "about.json";
const HEADER_BYTES = 8;

/** What is known of kept rows. The rows of each port are in a file that has its position for a name. */
export interface About extends KeptStep {
  id: string;
  ports: { name: string; fields: Field[]; rows: number }[];
  sources: RowSource[];
  basis: Basis;
  files: WatchedFiles[];
}

export interface Kept extends About {
  folder: string;
}

const root = () => join(homeFolder(), "kept-rows");
const nameFor = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 24);
const folderOf = (file: string, step: string) => join(root(), `${nameFor(file)}-${nameFor(step)}`);
const remove = (folder: string) => rmSync(folder, { recursive: true, force: true });

function folders(): string[] {
  return statSync(root(), { throwIfNoEntry: false }) ? readdirSync(root()) : [];
}

export const dropKept = (file: string, step: string) => remove(folderOf(file, step));

/** Removes what is a week old, of any flow, and what a process that has ended left half written. */
export function sweep(): void {
  for (const name of folders()) {
    const modified = statSync(join(root(), name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const writer = /^draft-(\d+)/.exec(name)?.[1];
    if (Date.now() - modified > MOST_DAYS * 86_400_000 || (writer && !isRunning(Number(writer))))
      remove(join(root(), name));
  }
}

/** All that is stored for a flow, whether or not it still fits. */
export function storedFor(file: string): Kept[] {
  return folders()
    .filter((name) => name.startsWith(nameFor(file)))
    .flatMap((name) => {
      const folder = join(root(), name);
      try {
        return { ...(JSON.parse(readFileSync(join(folder, ABOUT), "utf8")) as About), folder };
      } catch {
        // It is being dropped, or was damaged. Either way the step runs as usual.
        return [];
      }
    });
}

/** The rows of one port, with their origins as `sources` numbers them. Rejected rows come with their failures. */
export function* readKept(kept: Kept, port: string, sources: Sources) {
  const index = kept.ports.findIndex(({ name }) => name === port);
  let left = kept.ports[index].rows;
  if (left === 0) return;
  const own = new Sources(kept.sources);
  const bases = new Map(
    kept.sources.map((source) => [own.sourceOf(own.base(source)), sources.base(source) - own.base(source)]),
  );
  const file = openSync(join(kept.folder, `${kept.id}-${index}`), "r");
  const read = (size: number) => {
    const bytes = Buffer.allocUnsafeSlow(size);
    if (readSync(file, bytes) < size) throw new Error(`The rows kept at "${kept.step}" are damaged. Keep them again`);
    return bytes;
  };
  try {
    while (left > 0) {
      const header = read(HEADER_BYTES);
      const { columns, origins } = unpackBatch(read(header.readUInt32LE(0)));
      const failures: Failure[][] = deserialize(read(header.readUInt32LE(4)));
      left -= origins.length;
      const moved = origins.map((origin) => origin + (bases.get(own.sourceOf(origin)) ?? 0));
      yield { batch: Batch.of(columns, moved), failures };
    }
  } finally {
    closeSync(file);
  }
}

/** Rows on their way to being kept. Nothing sees them until they are all there. */
export class KeptDraft {
  readonly id = crypto.randomUUID();
  readonly #folder = join(root(), `draft-${process.pid}-${this.id}`);
  readonly rows: number[] = [];
  bytes = 0;

  constructor() {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
  }

  add(port: number, batch: Batch, failures: Failure[][] = []): void {
    if (batch.length === 0) return;
    const parts = [packBatch(batch), serialize(failures)];
    const header = Buffer.alloc(HEADER_BYTES);
    parts.forEach((part, at) => header.writeUInt32LE(part.length, at * 4));
    const record = Buffer.concat([header, ...parts]);
    writeFileSync(join(this.#folder, `${this.id}-${port}`), record, { flag: "a" });
    this.rows[port] = (this.rows[port] ?? 0) + batch.length;
    this.bytes += record.length;
  }

  publish(file: string, about: About): void {
    writeFileSync(join(this.#folder, ABOUT), JSON.stringify(about));
    dropKept(file, about.step);
    renamePatiently(this.#folder, folderOf(file, about.step));
  }

  discard(): void {
    remove(this.#folder);
  }
}
