import type { Version } from "../../../shared/api/workspace.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { flowFiles, identifyFlow } from "../../storage/identity/flow-identity.ts";

/** By file, the flow that a window last saw there. */
const seen = new Map<string, { id: string; version: Version }>();

export function noteSeen(file: string, version: Version): void {
  if (version !== null && flowKindOf(file) && seen.get(file)?.version !== version)
    seen.set(file, { id: identifyFlow(file).id, version });
}

export async function movedFlow(file: string): Promise<string | undefined> {
  const id = seen.get(file)?.id;
  const now = id && flowFiles()(id);
  return now === file ? undefined : now;
}
