import { createHash } from "node:crypto";
import { counted, formatTime } from "../../../../shared/run-words.ts";
import type { FileInfo } from "../../../sdk/file-system.ts";
import { readChunks } from "../../file-systems/file-systems.ts";

/** Hexadecimal digits of a SHA-256, which is 96 bits. */
const DIGEST_LENGTH = 24;
export const MOST_REMEMBERED = 400_000;
const MOST_DESCRIBED = 1000;

type Loaded = { label: string; size: number; digest: string; at: number };

/** The position of a drop folder: the hashes of the files that were loaded, in one text, and more about the latest. */
export type LedgerValue = { digests: string; latest: Loaded[] };

/** The hash of a file, and those of its first bytes up to each of the `sizes`. */
export async function digestOf(file: FileInfo, sizes: number[] = [], signal?: AbortSignal) {
  const hash = createHash("sha256");
  const digest = () => hash.copy().digest("hex").slice(0, DIGEST_LENGTH);
  const cuts = sizes.toSorted((one, other) => one - other);
  const starts = new Set<string>();
  let passed = 0;
  for await (let chunk of readChunks(file)) {
    signal?.throwIfAborted();
    while (cuts.length > 0 && cuts[0] <= passed + chunk.length) {
      const length = cuts.shift()! - passed;
      hash.update(chunk.subarray(0, length));
      starts.add(digest());
      chunk = chunk.subarray(length);
      passed += length;
    }
    hash.update(chunk);
    passed += chunk.length;
  }
  return { digest: digest(), starts };
}

export const describeLoaded = ({ label, at }: Loaded) => `${label} (${formatTime(at).slice(0, 19)})`;

export function describeLedger({ digests, latest }: LedgerValue): string {
  const last = latest.at(-1);
  return counted(digests.length / DIGEST_LENGTH, "file") + (last ? `, the last ${describeLoaded(last)}` : "");
}

/** The files that have been loaded, known by their content. */
export class Ledger {
  readonly #digests = new Set<string>();
  readonly #latest: Loaded[];

  constructor({ digests, latest }: LedgerValue = { digests: "", latest: [] }) {
    for (let at = 0; at < digests.length; at += DIGEST_LENGTH) this.#digests.add(digests.slice(at, at + DIGEST_LENGTH));
    this.#latest = [...latest];
  }

  has(digest: string): boolean {
    return this.#digests.has(digest);
  }

  /** Known only of the latest files. */
  find(digest: string): Loaded | undefined {
    return this.#latest.find((each) => each.digest === digest);
  }

  /** The smaller files of the same name, of which this one may be a continuation. */
  shorter({ label, size }: Pick<Loaded, "label" | "size">): Loaded[] {
    return this.#latest.filter((each) => each.label === label && each.size < size);
  }

  /** A file without rows is not described, as every later one may well start like it. */
  add({ label, size }: Pick<Loaded, "label" | "size">, digest: string, hasRows: boolean): void {
    this.#digests.add(digest);
    if (hasRows) this.#latest.push({ label, size, digest, at: Date.now() });
  }

  get value(): LedgerValue {
    return {
      digests: [...this.#digests].slice(-MOST_REMEMBERED).join(""),
      latest: this.#latest.slice(-MOST_DESCRIBED),
    };
  }
}
