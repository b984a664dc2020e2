// What runs have touched, for lineage. Each flow has a folder, with a file for each set of names that it has run with.
import { hash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { homeFolder } from "../../base/home.ts";
import type { Touches } from "../../sdk/environment/touches.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { flowFiles } from "../identity/flow-identity.ts";
import { readRetention } from "./retention.ts";

const VERSION = 1;
const MOST_KEPT = 1000;
const DAY = 86_400_000;

/** One run of a flow, as far as lineage needs it. It holds no password and no rows. */
export interface Sighting {
  startedAt: number;
  environment?: string;
  /** The values of the variables that may name a table, column, file or flow. */
  names: Record<string, string>;
  /** Those of the flow's variables that came from outside its file and its project's. */
  given: Record<string, string>;
  touches: Touches;
}

/** A flow that runs for each row would write the same sighting hundreds of times a second. */
const REPEAT_MILLISECONDS = 1000;
const lastKept = new Map<string, { content: string; startedAt: number }>();

const sightingsFolder = () => join(homeFolder(), "lineage");

function removeOldest(folder: string): void {
  const names = readdirSync(folder);
  if (names.length < MOST_KEPT * 1.1) return;
  const files = names.map((name) => join(folder, name));
  const times = new Map(files.map((file) => [file, statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0]));
  for (const file of files.sort((a, b) => times.get(b)! - times.get(a)!).slice(MOST_KEPT))
    rmSync(file, { force: true });
}

/** It replaces an earlier one with the same `identity`. */
export function keepSighting(flowId: string, identity: unknown, sighting: Sighting): void {
  const folder = join(sightingsFolder(), flowId);
  const content = JSON.stringify([identity, { ...sighting, startedAt: 0 }]);
  const last = lastKept.get(folder);
  if (last?.content === content && Math.abs(sighting.startedAt - last.startedAt) < REPEAT_MILLISECONDS) return;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const name = hash("sha1", JSON.stringify(identity)).slice(0, 16);
  replaceFile(join(folder, `${name}.json`), JSON.stringify({ version: VERSION, ...sighting }));
  lastKept.set(folder, { content, startedAt: sighting.startedAt });
  // One write in sixteen is enough to keep the folder small.
  if (name.startsWith("0")) removeOldest(folder);
}

function readSighting(file: string): Sighting[] {
  try {
    const { version, ...sighting } = JSON.parse(readFileSync(file, "utf8")) as Sighting & { version: number };
    return version === VERSION ? [sighting] : [];
  } catch {
    // It is being replaced, or was cut off by a power cut. The next run writes it again.
    return [];
  }
}

/** Gives a flow's, the newest first. They count for as long as runs are kept, and the newest always does. */
export function openSightings(): (file: string) => Sighting[] {
  const ids = unlessMissing(() => readdirSync(sightingsFolder())) ?? [];
  const fileOf = flowFiles();
  const folders = new Map(ids.map((id) => [fileOf(id), join(sightingsFolder(), id)]));
  const oldest = Date.now() - readRetention().days * DAY;
  const known = new Map<string, Sighting[]>();
  function read(folder: string | undefined): Sighting[] {
    const names = (folder && unlessMissing(() => readdirSync(folder))) || [];
    return names
      .flatMap((name) => (name.endsWith(".json") ? readSighting(join(folder!, name)) : []))
      .sort((a, b) => b.startedAt - a.startedAt)
      .filter(({ startedAt }, at) => at === 0 || startedAt >= oldest);
  }
  return (file) => known.get(file) ?? known.set(file, read(folders.get(file))).get(file)!;
}
