import { join } from "node:path";
import { makeFolder } from "../../base/system/paths.ts";
import { waitForLock } from "../../connectors/file-systems/local/lock-file.ts";

/** Works while no other Samovar writes to the folder. */
export async function withFolderLock(folder: string, work: () => Promise<void>): Promise<void> {
  makeFolder(folder);
  const lock = await waitForLock(join(folder, ".samovar-lock"));
  try {
    await work();
  } finally {
    lock.release();
  }
}
