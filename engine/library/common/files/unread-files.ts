import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { hashOfFile } from "../../../connectors/files/file-hash.ts";
import { findChosen } from "../../../connectors/files/list-files.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import { sizeIn, stampOf } from "../../../sdk/environment/read-files.ts";

/** The files that the job's loads would read now, but did not. */
async function lateArrivals({ environment }: EntryContext): Promise<string[]> {
  const { readFiles } = environment;
  const found = await flatMapInTurn(readFiles.patterns, ({ subfolders = false, ...pattern }) =>
    findChosen({ ...pattern, subfolders }, environment).catch(() => []),
  );
  return found
    .filter(({ path, regular, size }) => regular && size > 0 && !readFiles.gaveRows(path) && !readFiles.isOwn(path))
    .map(({ path }) => path);
}

/**
 * For an entry that moves or deletes files. One that has changed since the job read it, or that came too late to be
 * read, holds rows that would then never be loaded, so it is left where it is.
 */
export async function unreadFileGuard(context: EntryContext) {
  const { readFiles } = context.environment;
  const late = new Set(await lateArrivals(context));

  async function objection(path: string): Promise<string | undefined> {
    if (late.has(path)) return "this job loaded the files like it, but not this one";
    const stamp = readFiles.stampOf(path);
    if (stamp === undefined) return undefined;
    const now = await statFile(path);
    if (!now || stampOf(now) === stamp) return undefined;
    const hash = now.size === sizeIn(stamp) ? readFiles.hashOf(path, stamp) : undefined;
    return hash && hash === (await hashOfFile(now)) ? undefined : "it has changed since this job read it";
  }

  /** Warns if not. */
  async function mayTake(path: string): Promise<boolean> {
    const reason = await objection(path);
    if (reason) context.log.warn(`${path} is left where it is, as ${reason}`);
    return !reason;
  }

  return {
    mayTake,
    /** Looks at the last moment. Returns whether the file was taken. */
    async take(path: string, remove: () => Promise<unknown>): Promise<boolean> {
      if (!(await mayTake(path))) return false;
      await remove();
      readFiles.forget(path);
      return true;
    },
    watched: [...late, ...readFiles.saved.files.map(({ path }) => path)],
  };
}

/** Notes the version of a file that is about to be copied, packed or sent. */
export async function noteRead(path: string, { environment }: EntryContext): Promise<void> {
  const found = await statFile(path);
  if (found) environment.readFiles.noteFile({ path, stamp: stampOf(found) });
}
