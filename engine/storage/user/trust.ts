import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { homeFolder } from "../../base/home.ts";
import { projectFolderOf } from "../repositories/project-file.ts";

const listFile = () => join(homeFolder(), "trusted-folders.jsonl");

/** What trusting a file covers: its project, or failing that its folder. */
export const trustedUnit = (file: string) => projectFolderOf(dirname(file)) ?? dirname(file);

export function isTrusted(file: string): boolean {
  return (
    existsSync(listFile()) &&
    readFileSync(listFile(), "utf8")
      .split("\n")
      .includes(JSON.stringify(trustedUnit(file)))
  );
}

export function trust(file: string): void {
  mkdirSync(homeFolder(), { recursive: true });
  if (!isTrusted(file)) appendFileSync(listFile(), `${JSON.stringify(trustedUnit(file))}\n`);
}

/** Guards everything that runs a flow's code or connects to its servers. */
export function demandTrust(file: string): void {
  if (!isTrusted(file)) throw new Error(`${trustedUnit(file)} is not trusted yet, so nothing in it is run`);
}
