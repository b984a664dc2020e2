import { createHash } from "node:crypto";
import type { RepositoryKind, Revision } from "../../../shared/api/repositories.ts";
import type { Version } from "../../../shared/api/workspace.ts";

export class ConflictError extends Error {}

export interface Change {
  path: string;
  /** `null` removes it. */
  content: string | Uint8Array | null;
  /** The version that the change starts from. */
  expected: Version;
  /** Where it is now, if it moves. Its revisions go with it. */
  from?: string;
  /** Kept with the revision. */
  note?: string;
}

/**
 * Where a project's flows and settings are kept. Paths start at the repository, and have forward slashes.
 * A directory lasts as long as it holds something.
 */
export interface Repository {
  kind: RepositoryKind;
  /** Its folder or file. Joined to a flow's path, it gives the absolute path that names the flow everywhere else. */
  root: string;
  /** Where relative paths to data start. */
  folder: string;
  /** The paths of its flows. `partial` if there was too much to search. */
  list(): Promise<{ paths: string[]; partial: boolean }>;
  read(path: string): Promise<{ bytes: Buffer; version: Version } | undefined>;
  /** Throws `ConflictError`, and changes nothing, if any of them is stale or moves onto something. */
  apply(changes: Change[]): Promise<void>;
  /** The latest first. */
  revisions(path: string): Promise<Revision[]>;
  readRevision(path: string, id: string): Promise<Buffer | undefined>;
}

export const versionOf = (content: string | Uint8Array) => createHash("sha256").update(content).digest("hex");

export function checkPath(path: string): string {
  if (path.split(/[\\/]/).some((part) => ["", ".", ".."].includes(part)))
    throw new Error(`"${path}" is not a path inside the repository`);
  return path;
}

/** Saving something that has since been deleted loses nothing, so that alone is no conflict. */
export function checkChange({ path, from, expected, content }: Change, versionAt: (path: string) => Version): void {
  const stored = versionAt(checkPath(from ?? path));
  if (from === undefined ? stored !== null && expected === null : versionAt(checkPath(path)) !== null)
    throw new ConflictError(`${path} already exists`);
  if (stored !== expected && (stored !== null || from !== undefined || content === null))
    throw new ConflictError(`${from ?? path} has changed since it was read`);
}

/** Saves one file, and gives its new version. */
export async function save(repository: Repository, path: string, text: string, expected: Version): Promise<Version> {
  await repository.apply([{ path, content: text, expected }]);
  return versionOf(text);
}

export async function readRevision(repository: Repository, path: string, id: string): Promise<Buffer> {
  const bytes = await repository.readRevision(path, id);
  if (!bytes) throw new Error(`${path} has no revision ${id}`);
  return bytes;
}

/** Saves an earlier state as the latest, so nothing is lost by it. */
export async function restore(repository: Repository, path: string, id: string, expected: Version): Promise<void> {
  const content = await readRevision(repository, path, id);
  const label = (await repository.revisions(path)).find((revision) => revision.id === id)?.label ?? id;
  await repository.apply([{ path, content, expected, note: `Restored from ${label.toLowerCase()}` }]);
}
