import type { Location } from "../../sdk/file-system.ts";
import { FileChanged } from "../../sdk/file-system.ts";
import { fileSystemOf, statFile, withLocks, withOpenFile } from "../file-systems/file-systems.ts";
import { describeFile } from "./list-files.ts";
import type { OutputFileOptions } from "./output-file.ts";
import { writeWhole } from "./write-whole.ts";

/** Copies one version of a file. The copy appears whole or not at all. */
export const copyWhole = (from: Location, to: Location, options?: OutputFileOptions) =>
  writeWhole(
    to,
    async (copy) => withOpenFile(await describeFile(from), (opened) => opened.copyTo(copy.draft, options?.signal)),
    options,
  );

/** Renames a file or, between two disks, copies it and then removes it. No other run writes to either meanwhile. */
export async function moveWhole(from: Location, to: Location, options: OutputFileOptions = {}): Promise<void> {
  const system = fileSystemOf(from);
  async function move(): Promise<void> {
    await options.beforePublishing?.(await statFile(to));
    if (system === fileSystemOf(to) && (await system.rename(from, to))) return;
    const original = await describeFile(from);
    const draft = await fileSystemOf(to).draft(to, options.signal);
    try {
      await withOpenFile(original, (opened) => opened.copyTo(draft.localPath, options.signal));
      await draft.flush();
      if ((await statFile(from))?.version !== original.version) throw new FileChanged(from);
      await draft.publish(original.modified);
    } finally {
      await draft.discard();
    }
    await system.remove(from);
  }
  // Moving a link leaves its file alone.
  return withLocks((await system.isLink(from)) ? [to] : [from, to], move, options);
}
