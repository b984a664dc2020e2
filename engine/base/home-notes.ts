// Small facts that one run leaves in the data folder for the next.
import { hash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { homeFolder } from "./home.ts";

export function homeNote<Note>(folder: string, key: string[]) {
  const path = join(homeFolder(), folder, `${hash("sha1", JSON.stringify(key))}.json`);
  return {
    read: () => (existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Note) : undefined),
    write(note: Note): void {
      const draft = `${path}.${randomUUID()}`;
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(draft, JSON.stringify(note), { flush: true });
      renameSync(draft, path);
    },
  };
}
