import { createHash } from "node:crypto";
import type { FileInfo } from "../../sdk/file-system.ts";
import { readBytes } from "../file-systems/file-systems.ts";

/** Files are told apart by their content up to this size, and by their size and time beyond it. */
export const MOST_HASHED_BYTES = 8 * 2 ** 20;
export const MOST_HASHED_AT_ONCE = 64 * 2 ** 20;

/** Undefined for a file that cannot be read. */
export async function hashOfFile(file: FileInfo): Promise<string | undefined> {
  const bytes = await readBytes(file).catch(() => undefined);
  return bytes && createHash("sha256").update(bytes).digest("base64url").slice(0, 22);
}
