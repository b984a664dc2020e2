import { lstatSync, mkdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join, parse } from "node:path";
import { errorCode } from "../../../base/errors.ts";
import { removeLeftovers } from "../../../connectors/files/leftovers.ts";
import { stampText } from "../../../connectors/files/output-names.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import { setting } from "../../../sdk/settings.ts";
import { renamePatiently } from "../../../base/system/rename.ts";
import type { EntryContext } from "../../../sdk/entry.ts";

export const existingLabels = {
  fail: "Fail",
  replace: "Replace it",
  skip: "Leave it, and skip",
  number: "Add a number to the new name",
};

type Existing = keyof typeof existingLabels;

export const existingSetting = setting.choice("If a file is there", existingLabels).default("fail");

export const stampSetting = setting
  .mask("Add the time to the name", {
    advanced: true,
    placeholder: "_yyyyMMdd",
    description: "As a date mask, before the name's ending.",
  })
  .optional();

function withSuffix(path: string, suffix: string): string {
  const { dir, name, ext } = parse(path);
  return join(dir, name + suffix + ext);
}

export const stamped = (path: string, mask: string | undefined, { environment }: EntryContext, now = Date.now()) =>
  mask ? withSuffix(path, stampText(mask, now, environment.conventions)) : path;

/**
 * Decides where each of an entry's new files goes, or that it is skipped. Ask for all before writing any, so that a
 * refusal leaves nothing half done. Two files never get the same place.
 */
export function placer(existing: Existing): (wanted: string) => string | undefined {
  const given = new Set<string>();
  const folders = new Set<string>();
  const isTaken = (path: string) => given.has(path) || lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  return (wanted) => {
    if (!folders.has(dirname(wanted))) removeLeftovers(dirname(wanted));
    folders.add(dirname(wanted));
    let path = wanted;
    if (isTaken(path) && existing === "skip") return undefined;
    if (given.has(path) && existing !== "number") throw new Error(`Two files would both become ${path}`);
    if (isTaken(path) && existing === "fail")
      throw new Error(`${path} is already there. Choose what to do if a file is there`);
    for (let count = 2; existing === "number" && isTaken(path); count++) path = withSuffix(wanted, `_${count}`);
    given.add(path);
    return path;
  };
}

export const copyWhole = (from: string, to: string) => writeWhole(to, (file) => copyFile(from, file.draft));

export async function moveWhole(from: string, to: string): Promise<void> {
  mkdirSync(dirname(to), { recursive: true });
  try {
    renamePatiently(from, to);
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
    const { atime, mtime } = statSync(from);
    await copyWhole(from, to);
    utimesSync(to, atime, mtime);
    rmSync(from);
  }
}
