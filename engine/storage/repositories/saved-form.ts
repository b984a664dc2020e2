// Saving a Kettle or Hop file writes a Samovar file beside it, and leaves the original as it was.
import { createHash } from "node:crypto";
import { basename } from "node:path";
import { flowSuffix } from "../../../shared/flow.ts";
import { flowKindOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { sameName } from "../../../shared/names.ts";
import { remembering } from "../../base/remember.ts";
import type { ParsedFlow } from "./flow-file.ts";
import { readStored } from "./locate.ts";

/** What a Kettle or Hop file is called once it is converted. */
export function convertedName(original: string, kind = flowKindOf(original)): string {
  return kind && !isNativeFlow(original) ? original.replace(/\.\w+$/, flowSuffix[kind]) : original;
}

/** Tells one version of an original from another, whichever line endings a checkout gave it. */
export const originalDigest = (bytes: Buffer) =>
  createHash("sha256").update(bytes.toString("latin1").replaceAll("\r", "")).digest("hex").slice(0, 12);

/** A flow may be run for each row. */
const parsed = remembering<ParsedFlow>(20);

/** The file beside an original that was made from it, and the digest that the original had then. */
export async function savedForm(original: string): Promise<{ file: string; digest?: string } | undefined> {
  const file = convertedName(original);
  const stored = file !== original && (await readStored(file).catch(() => undefined));
  if (!stored) return undefined;
  const { parseFlow } = await import("./flow-file.ts");
  const text = new TextDecoder().decode(stored.bytes);
  const { imported } = parsed(`${file}\0${text}`, () => parseFlow(text, basename(file))).flow;
  return imported && sameName(imported.from, basename(original)) ? { file, digest: imported.digest } : undefined;
}

/** What runs where a file is named: its saved form, if it has one. If both have changed, neither is sure to be meant. */
export async function fileToRun(named: string): Promise<string> {
  const saved = await savedForm(named);
  if (!saved) return named;
  const original = saved.digest && (await readStored(named));
  if (!original || originalDigest(original.bytes) === saved.digest) return saved.file;
  const [older, newer] = [basename(saved.file), basename(named)];
  throw new Error(
    `${newer} has changed since it was saved as ${older}, so it is unclear which to run. To run ${newer}, delete ${older}. To run ${older}, delete its "digest" line`,
  );
}
