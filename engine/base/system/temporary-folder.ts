import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A private folder on this machine, for a library that takes its input only from files. */
export class TemporaryFolder {
  readonly path = mkdtempSync(join(tmpdir(), "samovar-"));

  append(name: string, bytes: Uint8Array): void {
    appendFileSync(join(this.path, name), bytes);
  }

  /** Removes one file, or else the whole folder. */
  remove(name = ""): void {
    rmSync(join(this.path, name), { recursive: true, force: true });
  }
}
