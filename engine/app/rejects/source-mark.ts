import { createHash } from "node:crypto";
import type { RowSource } from "../../../shared/run.ts";
import { statFile } from "../../connectors/file-systems/file-systems.ts";

/**
 * A hash of the versions of the files that a run's rows came from. There is none if any rows came from elsewhere, or if
 * a file has changed since the run started.
 */
export async function sourceMarkOf(sources: readonly RowSource[], startedAt: number): Promise<string | undefined> {
  if (sources.length === 0) return undefined;
  const versions: string[] = [];
  for (const { file } of sources) {
    const found = file === undefined ? undefined : await statFile(file).catch(() => undefined);
    if (!found?.regular || found.modified > startedAt + 1) return undefined;
    versions.push(found.version);
  }
  return createHash("sha256").update(versions.toSorted().join()).digest("hex").slice(0, 16);
}
