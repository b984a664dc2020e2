import type { OpenFile } from "../../../sdk/file-system.ts";
import { openFile } from "../../file-systems/file-systems.ts";
import type { ListedFile } from "../../files/list-files.ts";

/**
 * Numbers the pieces of files, of which each has `counts`, and keeps open the file that this thread is in, in the version
 * that was listed for all. A thread takes pieces in rising order. `begin` gives what it needs to know of a file.
 */
export function piecesOfFiles<Known>(
  files: ListedFile[],
  counts: number[],
  begin: (file: ListedFile, opened: OpenFile) => Known | Promise<Known>,
) {
  let current: { opened: OpenFile; known: Known } | undefined;
  let index = 0;
  let firstPiece = 0;

  async function close(): Promise<void> {
    await current?.opened.close();
    current = undefined;
  }

  async function open(file: ListedFile) {
    const opened = await openFile(file);
    try {
      return { opened, known: await begin(file, opened) };
    } catch (error) {
      await opened.close();
      throw error;
    }
  }

  return {
    count: counts.reduce((sum, count) => sum + count, 0),
    close,
    /** The file of a piece, and which `part` of it the piece is. */
    async enter(piece: number) {
      while (piece >= firstPiece + counts[index]) {
        firstPiece += counts[index++];
        await close();
      }
      current ??= await open(files[index]);
      return { ...current, index, file: files[index], part: piece - firstPiece };
    },
  };
}
