import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { packageFolder } from "../base/built-file.ts";
import { loadSqlite } from "../base/sqlite-module.ts";
import { scratch, writeFiles } from "./scratch.ts";

/** What version 0.1.0 stored, as if under this folder. The files are never updated: they show that an upgrade loses nothing. */
const PLACEHOLDER = "/ROOT";
const FIXTURES = join(packageFolder(), "engine", "testing", "fixtures", "0.1.0");

const JOB = "shop/nightly.job.yaml";
const DRAFT = "shop/sales/totals.transform.yaml";
const WITH_RUNS = [
  JOB,
  "shop/sales/load-orders.transform.yaml",
  "shop/sales/strict.transform.yaml",
  "archive/shop.samovar/sales/load-orders.transform.yaml",
];

const hash = (algorithm: string, text: string) => createHash(algorithm).update(text).digest("hex");

/** The names that 0.1.0 made from absolute paths: of runs and breakpoints, of a draft, and of a checkpoint. */
const derivedNames = (place: (path: string) => string) => [
  ...WITH_RUNS.map((path) => hash("sha1", place(path)).slice(0, 8)),
  hash("sha256", place(DRAFT)),
  hash("sha256", JSON.stringify([place(JOB), [["DAY", "2024-03-01"]], [], null])).slice(0, 32),
];

/** A copy of those files, as 0.1.0 would have written them there just now. Its data folder becomes the test's. */
export function storedByRelease(): (path: string) => string {
  const root = scratch();
  const place = (path: string) => join(root, path);
  const before = derivedNames((path) => `${PLACEHOLDER}/${path}`);
  const after = derivedNames(place);
  const relocate = (text: string) =>
    before
      .reduce((changed, name, index) => changed.replaceAll(name, after[index]), text)
      .replace(/\/ROOT(\/[\w./-]*)/g, (_, path: string) => JSON.stringify(place(path)).slice(1, -1));

  for (const name of readdirSync(FIXTURES, { recursive: true, encoding: "utf8" })) {
    if (!statSync(join(FIXTURES, name)).isFile()) continue;
    const bytes = readFileSync(join(FIXTURES, name));
    writeFiles(root, { [relocate(name)]: /\.(sqlite|samovar|rows)$/.test(name) ? bytes : relocate(bytes.toString()) });
  }
  const database = new (loadSqlite())(place(`home/checkpoints/${after.at(-1)}.sqlite`));
  const checkpoint = JSON.parse(relocate(database.prepare<[], string>("SELECT json FROM checkpoint").pluck().get()!));
  database.prepare("UPDATE checkpoint SET json = ?").run(JSON.stringify({ ...checkpoint, savedAt: Date.now() + 1 }));
  database.close();

  vi.stubEnv("SAMOVAR_HOME", place("home"));
  onTestFinished(() => void vi.unstubAllEnvs());
  return place;
}
