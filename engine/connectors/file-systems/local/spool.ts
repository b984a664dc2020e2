// Files on this machine that are on their way to or from a server.
import { createHash } from "node:crypto";
import { mkdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../../../base/home.ts";
import type { Draft, Location } from "../../../sdk/file-system.ts";
import { localFileSystem } from "./local-file-system.ts";

const cleared = new Set<string>();

/** The first call clears up after killed runs. */
async function spoolFolder(): Promise<string> {
  const folder = join(homeFolder(), "transfers");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!cleared.has(folder)) await localFileSystem.removeLeftovers(folder);
  cleared.add(folder);
  return folder;
}

/** Whether so many bytes would leave half of the free space. */
export async function hasRoomFor(bytes: number): Promise<boolean> {
  const { bavail, bsize } = statfsSync(await spoolFolder());
  return bytes < (bavail * bsize) / 2;
}

/** A path that stands for a location. No file is ever published there. */
export const spoolPath = async (location: Location) =>
  join(await spoolFolder(), createHash("sha1").update(location).digest("hex"));

export const newSpool = async (location: Location): Promise<Draft> => localFileSystem.draft(await spoolPath(location));
