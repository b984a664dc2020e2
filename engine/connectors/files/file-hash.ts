import { createHash } from "node:crypto";
import type { FileInfo } from "../../sdk/file-system.ts";
import { readChunks } from "../file-systems/file-systems.ts";

/** Undefined for a file that cannot be read. */
export async function hashOfFile(file: FileInfo): Promise<string | undefined> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of readChunks(file)) hash.update(chunk);
  } catch {
    return undefined;
  }
  return hash.digest("base64url").slice(0, 22);
}
