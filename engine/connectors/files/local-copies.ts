import { isAddress } from "../../../shared/addresses.ts";
import { flatMapInTurn } from "../../base/in-turn.ts";
import type { StepRun } from "../../sdk/step.ts";
import { hasRoomFor, openFile, statFile } from "../file-systems/file-systems.ts";
import type { ListedFile } from "./list-files.ts";

/** Threads gain nothing on less, and a step that streams has its first rows sooner. */
const LEAST_BYTES = 2 ** 24;
/** Each file is at least one piece, and handing a piece on costs more than reading a few rows. */
const MANY_FILES = 100;
const SMALL_FILE_BYTES = 2 ** 14;

const bytesOf = (files: ListedFile[]) => files.reduce((sum, { size }) => sum + size, 0);

/** Whether to read files in pieces as they are, or after `withLocalCopies`, as far as their places and sizes go. A preview fetches no more than it shows. */
export async function suitsPieces(files: ListedFile[], isPreview: boolean): Promise<boolean> {
  if (files.length >= MANY_FILES && bytesOf(files) / files.length < SMALL_FILE_BYTES) return false;
  const remote = files.filter(({ path }) => isAddress(path));
  const bytes = bytesOf(remote);
  return remote.length === 0 || (!isPreview && bytes / remote.length >= LEAST_BYTES && hasRoomFor(bytes));
}

/** Fetches the files that are on servers, so that threads can read any part of them. The copies last as long as the run. */
export async function withLocalCopies(files: ListedFile[], run: StepRun): Promise<ListedFile[]> {
  return flatMapInTurn(files, async (file) => {
    if (!isAddress(file.path)) return [file];
    const opened = await run.shared(
      `copy of ${file.path} ${file.version}`,
      () => openFile(file),
      (each) => each.close(),
    );
    run.log.basic(`Downloading ${file.label}`);
    return [{ ...file, copy: await statFile(await opened.localPath(run.signal)) }];
  });
}
