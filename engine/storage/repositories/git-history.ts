import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Revision } from "../../../shared/api/repositories.ts";
import { inheritedEnvironment } from "../../connectors/programs/inherited-environment.ts";

const MOST_COMMITS = 100;

/** Undefined if there is no git, or it knows no such thing. A folder's own git settings get no chance to run or fetch anything. */
async function git(folder: string, ...words: string[]): Promise<Buffer | undefined> {
  const env = inheritedEnvironment({ GIT_ALLOW_PROTOCOL: "", GIT_LITERAL_PATHSPECS: "1" });
  const options = { cwd: folder, env, encoding: "buffer", maxBuffer: 2 ** 28, windowsHide: true } as const;
  const ran = promisify(execFile)("git", ["-c", "core.fsmonitor=false", ...words], options);
  return (await ran.catch(() => undefined))?.stdout;
}

/** The commits that changed a file. The first is the file as HEAD has it. */
export async function commitsOf(folder: string, path: string): Promise<Revision[]> {
  const flags = ["--no-show-signature", "--no-patch", `--max-count=${MOST_COMMITS}`];
  const log = await git(folder, "log", ...flags, "--format=%H%x00%at%x00%an%x00%s", "--", path);
  return (log?.toString().split("\n") ?? []).filter(Boolean).map((line, index) => {
    const [id, seconds, author, note] = line.split("\0");
    return { id, label: index === 0 ? "HEAD" : id.slice(0, 7), savedAt: Number(seconds) * 1000, author, note };
  });
}

export const committedFile = async (folder: string, path: string, commit: string) =>
  /^([0-9a-f]+|HEAD)$/.test(commit) ? git(folder, "cat-file", "blob", `${commit}:./${path}`) : undefined;

/** The commit that a branch, a tag or the like of `HEAD~2` stands for. */
export async function commitOf(folder: string, revision: string): Promise<string | undefined> {
  if (revision.startsWith("-")) return undefined;
  return (await git(folder, "rev-parse", "--verify", "--quiet", `${revision}^{commit}`))?.toString().trim();
}

/** The files that a commit has in a folder, by their paths from there. */
export async function committedPaths(folder: string, commit: string): Promise<string[]> {
  return ((await git(folder, "ls-tree", "-r", "-z", "--name-only", commit))?.toString().split("\0") ?? []).filter(
    Boolean,
  );
}
