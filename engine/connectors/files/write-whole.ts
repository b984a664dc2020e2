import type { Location } from "../../sdk/file-system.ts";
import type { OutputFileOptions } from "./output-file.ts";
import { OutputFile } from "./output-file.ts";

/** Makes a file that appears whole or not at all. */
export async function writeWhole(
  path: Location,
  fill: (file: OutputFile) => unknown,
  options?: OutputFileOptions,
): Promise<void> {
  const file = await OutputFile.start(path, options);
  try {
    await fill(file);
    await file.commit();
  } finally {
    await file.rollback();
  }
}

/** Replaces a small file, which is on the disk before it takes the old one's place. */
export const saveFile = (path: Location, content: string | Uint8Array) =>
  writeWhole(path, async (file) => {
    await file.write(content);
    await file.flush();
  });
