import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../../shared/performance.ts";
import { runFolder } from "./folder.ts";
import { jsonLines, readJsonLines, replaceFile } from "../formats/stored-files.ts";

const snapshotFile = (run: string) => join(runFolder(run), "snapshots.jsonl");

export const appendSnapshot = (run: string, snapshot: Snapshot) =>
  appendFileSync(snapshotFile(run), jsonLines([snapshot]));

export const replaceSnapshots = (run: string, snapshots: Snapshot[]) =>
  replaceFile(snapshotFile(run), jsonLines(snapshots));

export const readSnapshots = (run: string) => readJsonLines<Snapshot>(snapshotFile(run));
