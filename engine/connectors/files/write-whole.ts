import { OutputFile } from "./output-file.ts";

/** Makes a file that appears whole or not at all. */
export async function writeWhole(path: string, fill: (file: OutputFile) => unknown, append = false): Promise<void> {
  const file = new OutputFile(path, { append });
  try {
    await fill(file);
    await file.commit();
  } finally {
    file.rollback();
  }
}

/** Replaces a small file, which is on the disk before it takes the old one's place. */
export const saveFile = (path: string, content: string | Uint8Array) =>
  writeWhole(path, (file) => file.writeFlushed(content));
