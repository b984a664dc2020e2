import { isAddress } from "../../../shared/addresses.ts";
import { serverFiles } from "../../sdk/file-system.ts";
import type { FileInfo, FileSystem, Location, WaitOptions, OpenFile } from "../../sdk/file-system.ts";
import { localFileSystem } from "./local/local-file-system.ts";

export { hasRoomFor } from "./local/spool.ts";

/** The file system that a location is on. */
export const fileSystemOf = (location: Location): FileSystem =>
  isAddress(location) ? serverFiles.get() : localFileSystem;

export const statFile = (location: Location) => fileSystemOf(location).stat(location);
export const listFolder = (folder: Location) => fileSystemOf(folder).list(folder);
export const openFile = ({ copy, ...file }: FileInfo) => fileSystemOf((copy ?? file).path).open(copy ?? file);
export const removeFile = (location: Location) => fileSystemOf(location).remove(location);
export const realPath = (location: Location) => fileSystemOf(location).realPath(location);
export const inFolder = (folder: Location, name: string) => fileSystemOf(folder).join(folder, name);
export const nameKey = (location: Location) => fileSystemOf(location).nameKey(location);

export const isFolder = async (location: Location) => (await statFile(location))?.folder ?? false;

/** Equal for all the ways to reach one file, whether it is there yet or not. */
export const fileKey = async (location: Location) => nameKey(await realPath(location));

export async function withOpenFile<Result>(file: FileInfo, work: (opened: OpenFile) => Promise<Result>) {
  const opened = await openFile(file);
  try {
    return await work(opened);
  } finally {
    await opened.close();
  }
}

/** The bytes of a file, or some of them. To read several ranges, open it. */
export const readBytes = (file: FileInfo, start = 0, end?: number): Promise<Buffer> =>
  withOpenFile(file, async (opened) => {
    if (end !== undefined || (file.regular && file.size > 0)) return opened.read(start, end ?? file.size);
    const chunks: Buffer[] = [];
    for await (const chunk of opened.chunks()) chunks.push(chunk);
    return Buffer.concat(chunks);
  });

/** The bytes of a file, which is open only while they are being read. */
export async function* readChunks(file: FileInfo): AsyncGenerator<Buffer> {
  const opened = await openFile(file);
  try {
    yield* opened.chunks();
  } finally {
    await opened.close();
  }
}

/** Works while no other writer has these files. All take their locks in one order, so no two wait for each other. */
export async function withLocks<Result>(
  locations: Location[],
  work: () => Promise<Result>,
  options?: WaitOptions,
): Promise<Result> {
  const byKey = new Map<string, Location>();
  for (const location of locations) byKey.set(locations.length > 1 ? await fileKey(location) : location, location);
  const unlocks: (() => Promise<void>)[] = [];
  try {
    for (const key of [...byKey.keys()].sort()) {
      const location = byKey.get(key)!;
      unlocks.push(await fileSystemOf(location).lock(location, options));
    }
    return await work();
  } finally {
    for (const unlock of unlocks) await unlock();
  }
}
