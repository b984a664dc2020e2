import { join, resolve } from "node:path";
import type { Draft } from "../../../shared/api/design.ts";
import { flowKindOf } from "../../../shared/flow-files.ts";
import { listFlows } from "../../storage/repositories/find-flow.ts";
import { commitOf, committedFile, committedPaths } from "../../storage/repositories/git-history.ts";
import { locate, readFlowBytes } from "../../storage/repositories/locate.ts";
import { holdsFlows, openRepository } from "../../storage/repositories/open-repository.ts";
import type { Repository } from "../../storage/repositories/repository.ts";
import { flowOfBytes } from "../flows/load-flow.ts";
import { messageOf } from "../../base/errors.ts";

export interface Version {
  /** As in `HEAD`, or a file's path. */
  label: string;
  file: string;
  /** Missing if the flow is not in this version. */
  bytes?: Buffer;
}

export interface Versions {
  name: string;
  before: Version;
  after: Version;
}

export interface Revisions {
  from?: string;
  to?: string;
}

export async function draftOf({ label, file, bytes }: Version): Promise<Draft | undefined> {
  try {
    return bytes && { file, flow: await flowOfBytes(bytes, file) };
  } catch (error) {
    throw new Error(`In ${label}: ${messageOf(error)}`, { cause: error });
  }
}

async function demandCommit(folder: string, revision: string): Promise<string> {
  const commit = await commitOf(folder, revision);
  if (!commit)
    throw new Error(`git knows no revision "${revision}" in ${folder}. Outside git, give two files to compare`);
  return commit;
}

/** A SQLite repository counts each flow's revisions from 1. */
async function inSqlite(repository: Repository, path: string, file: string, { from, to }: Revisions) {
  const revisions = (await repository.revisions(path)).reverse();
  const version = async (number: string): Promise<Version> => {
    const revision = revisions[Number(number) - 1];
    if (!revision) throw new Error(`${path} has no revision ${number}. Its latest is ${revisions.length}`);
    return { label: `revision ${number}`, file, bytes: await repository.readRevision(path, revision.id) };
  };
  const later = to ?? String(revisions.length);
  const after = await version(later);
  const isFirst = from === undefined && later === "1";
  return { before: isFirst ? { label: "nothing", file } : await version(from ?? String(Number(later) - 1)), after };
}

async function inGit(
  folder: string,
  paths: string[] | undefined,
  { from = "HEAD", to }: Revisions,
): Promise<Versions[]> {
  const repository = openRepository(folder);
  const [earlier, later] = [await demandCommit(folder, from), to && (await demandCommit(folder, to))];
  const flowsAt = async (commit?: string) =>
    commit
      ? (await committedPaths(folder, commit)).filter(
          (path) => flowKindOf(path) && !/(^|\/)(\.|node_modules\/)/.test(path),
        )
      : (await listFlows(repository)).map(({ path }) => path);
  const all: Versions[] = [];
  for (const path of paths ?? [...new Set([...(await flowsAt(earlier)), ...(await flowsAt(later))])].sort()) {
    const file = join(folder, path);
    const bytes = later ? await committedFile(folder, path, later) : (await repository.read(path))?.bytes;
    const before = { label: from, file, bytes: await committedFile(folder, path, earlier) };
    if (!bytes && !before.bytes) throw new Error(`${file}: there is no such file`);
    all.push({ name: path, before, after: { label: to ?? "the working copy", file, bytes } });
  }
  return all;
}

/** The versions to compare: of two files, or of a flow or a folder's flows at two revisions. */
export async function versionsOf(given: string, other: string | undefined, revisions: Revisions): Promise<Versions[]> {
  const file = resolve(other ?? given);
  if (other !== undefined) {
    if (revisions.from ?? revisions.to) throw new Error("Give either two files or revisions, not both");
    // The earlier file may be a copy that lies elsewhere, so its paths start where those of the later one do.
    const before = { label: given, file, bytes: await readFlowBytes(resolve(given)) };
    return [{ name: other, before, after: { label: other, file, bytes: await readFlowBytes(file) } }];
  }
  if (holdsFlows(file)) {
    if (openRepository(file).kind !== "folder") throw new Error("In a SQLite repository, name the flow to compare");
    return inGit(file, undefined, revisions);
  }
  const { repository, root, path } = locate(file);
  if (repository.kind !== "folder") return [{ name: given, ...(await inSqlite(repository, path, file, revisions)) }];
  return (await inGit(root, [path], revisions)).map((versions) => ({ ...versions, name: given }));
}
