import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { FileReport } from "../../../shared/api/migration.ts";
import { homeFolder } from "../../base/home.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { readStored, store } from "./user-state.ts";

const reportFormat = new StoredFormat<FileReport[]>([]);

const fileOf = (project: string) =>
  join(homeFolder(), "import-reports", `${createHash("sha256").update(project).digest("hex")}.json`);

/** What the imports into a project found, for the files that are still there. A converted flow does not tell it. */
export const importFindings = (project: string): FileReport[] =>
  (readStored(fileOf(project), reportFormat) ?? []).filter(({ file, output }) => existsSync(output ?? file));

/** They replace the findings of an earlier import of the same files. */
export async function keepImportFindings(project: string, files: FileReport[]): Promise<void> {
  const imported = new Set(files.map(({ file }) => file));
  const others = importFindings(project).filter(({ file }) => !imported.has(file));
  await store(fileOf(project), reportFormat, [...others, ...files]);
}
