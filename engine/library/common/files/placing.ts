import { dirname, parse } from "node:path";
import { fileKey, fileSystemOf, inFolder, statFile } from "../../../connectors/file-systems/file-systems.ts";
import type { OutputFileOptions } from "../../../connectors/files/output-file.ts";
import { waitingFor } from "../../../connectors/files/output-file.ts";
import { stampText } from "../../../connectors/files/output-names.ts";
import type { Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import type { StepRun } from "../../../sdk/step.ts";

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

const isThere = async (path: Location) => (await statFile(path)) !== undefined || fileSystemOf(path).isLink(path);

function withSuffix(path: string, suffix: string): string {
  const { name, ext } = parse(path);
  return inFolder(dirname(path), name + suffix + ext);
}

export const stamped = (path: string, mask: string | undefined, { environment }: EntryContext, now = Date.now()) =>
  mask ? withSuffix(path, stampText(mask, now, environment.conventions)) : path;

/**
 * Decides where each of an entry's new files goes, or that it is skipped. Ask for all before writing any, so that a
 * refusal leaves nothing half done. Two files never get the same place.
 */
export function placer(existing: Existing): (wanted: Location) => Promise<Location | undefined> {
  const given = new Set<string>();
  const folders = new Set<string>();
  const isGiven = async (path: Location) => given.has(await fileKey(path));
  const isTaken = async (path: Location) => (await isGiven(path)) || isThere(path);
  return async (wanted) => {
    const folder = dirname(wanted);
    if (!folders.has(folder)) await fileSystemOf(folder).removeLeftovers(folder);
    folders.add(folder);
    let path = wanted;
    if (await isTaken(path)) {
      if (existing === "skip") return undefined;
      if (existing !== "number" && (await isGiven(path))) throw new Error(`Two files would both become ${path}`);
      if (existing === "fail") throw new Error(`${path} is already there. Choose what to do if a file is there`);
      for (let count = 2; existing === "number" && (await isTaken(path)); count++)
        path = withSuffix(wanted, `_${count}`);
    }
    given.add(await fileKey(path));
    return path;
  };
}

/** How to write to a place that `placer` gave. Another run may have taken it since. */
export const placed = (
  existing: Existing,
  path: Location,
  run: Pick<StepRun, "signal" | "log">,
): OutputFileOptions => ({
  ...waitingFor(path, run),
  beforePublishing(current) {
    if (current && existing !== "replace")
      throw new Error(`Another run or program has just made ${path}, so it is not replaced`);
  },
});
