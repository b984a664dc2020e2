import { basename } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileKey, readChunks, statFile } from "../../../connectors/file-systems/file-systems.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";
import type { OutputFile } from "../../../connectors/files/output-file.ts";
import { waitingFor } from "../../../connectors/files/output-file.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import type { ZipEntry } from "../../../connectors/files/zip.ts";
import { openZip } from "../../../connectors/files/zip.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import type { FileInfo, Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards, clearAway } from "../../common/files/afterwards.ts";
import { existingLabels, placed, placer, stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";
import type { ChosenFile } from "../../common/files/selection.ts";
import { checkSelection, countFiles, distinct, selectFiles, selectionSettings } from "../../common/files/selection.ts";
import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";
import { noteRead } from "../../common/files/unread-files.ts";

async function pack(files: ChosenFile[], kept: ZipEntry[], target: OutputFile, signal: AbortSignal): Promise<void> {
  const zip = new (await import("yazl")).ZipFile();
  const packed = zip.outputStream as Readable;
  const fail = (error: Error) => packed.destroy(error);
  zip.on("error", fail);
  for (const { name, chunks } of kept) zip.addReadStream(Readable.from(chunks).on("error", fail), name);
  const versions = await flatMapInTurn(files, async ({ path }) => [await describeFile(path)]);
  for (const [index, version] of versions.entries()) {
    const stream = Readable.from(readChunks(version), { objectMode: false }).on("error", fail);
    zip.addReadStream(stream, files[index].name, {
      mtime: new Date(version.modified),
      mode: version.mode,
      size: version.size,
    });
  }
  zip.end();
  await pipeline(packed, (chunks: AsyncIterable<Buffer>) => target.writeAll(chunks), { signal });
}

/** The old zip is read under its lock, so that what another run adds is kept. */
async function addTo(path: Location, files: ChosenFile[], context: EntryContext): Promise<void> {
  const names = new Set(files.map(({ name }) => name));
  let target: OutputFile;
  async function beforePublishing(current: FileInfo | undefined): Promise<void> {
    const old = current && (await openZip(current));
    try {
      await pack(files, old?.entries.filter(({ name }) => !names.has(name)) ?? [], target, context.signal);
    } finally {
      await old?.close();
    }
  }
  await writeWhole(path, (file) => (target = file), { ...waitingFor(path, context), beforePublishing });
}

const zipSettings = setting.object({
  ...selectionSettings,
  to: setting.outputFile("Zip file").optional(),
  zipsInRows: setting
    .flag("A zip for each result row", {
      advanced: true,
      description: "A row's fields are a file or folder, a pattern for names, one for exceptions, and the zip.",
    })
    .default(false),
  rowSubfolders: setting
    .flag("With their subfolders", {
      advanced: true,
      when: { zipsInRows: [true] },
      description: "Also packs the files at any depth below the folders that the rows name.",
    })
    .default(false),
  existing: setting.choice("If the zip is there", { ...existingLabels, add: "Add to it" }).default("fail"),
  ...afterwardsSettings,
  stamp: stampSetting,
  addToResult: addToResultSetting,
});

async function makeZip(to: string, given: z.output<typeof zipSettings>, context: EntryContext): Promise<void> {
  const { environment, log, signal } = context;
  const wanted = stamped(environment.path(to), given.stamp, context);
  const files = await flatMapInTurn(distinct(await selectFiles(given, context)), async (file) =>
    (await fileKey(file.path)) === (await fileKey(wanted)) ? [] : [file],
  );
  const names = new Set<string>();
  for (const { name } of files) {
    if (names.has(name)) throw new Error(`Two files would both be called ${name} in the zip`);
    names.add(name);
  }
  const { existing } = given;
  if (files.length === 0) {
    if ((existing !== "fail" && existing !== "replace") || !(await statFile(wanted)))
      return log.warn("There are no files to pack");
    const advice = 'Delete it first, or if it may stay, choose another answer to "If the zip is there" (existing)';
    throw new Error(`There are no files to pack, so the older ${wanted} would pass for this run's. ${advice}`);
  }
  const path = await placer(existing === "add" ? "replace" : existing)(wanted);
  if (!path) return log.basic(`${wanted} is already there`);
  for (const file of files) await noteRead(file.path, context);
  if (existing === "add") await addTo(path, files, context);
  else await writeWhole(path, (target) => pack(files, [], target, signal), placed(existing, path, context));
  await clearAway(
    given,
    files.map((file) => file.path),
    context,
  );
  changeResultFiles(context, given.addToResult ? [path] : []);
  context.figures.files = (context.figures.files ?? 0) + files.length;
  log.basic(`Packed ${countFiles(files.length)} into ${path}`);
}

export default defineEntry({
  label: "Zip",
  icon: "file-archive",
  help: "Packs files into a zip, which appears whole or not at all. With no files to pack, none is made, and it fails if an older zip would pass for the new one.",
  keywords: ["compress", "archive"],
  settings: zipSettings,
  check(given) {
    checkAfterwards(given);
    if (given.zipsInRows) return;
    checkSelection(given);
    if (!given.to) throw new SettingError("to", "Zip file needs a value");
  },
  caption: ({ to }) => (to ? basename(to) : "result rows"),
  async run(given, context) {
    if (given.to) await makeZip(given.to, given, context);
    const rows = given.zipsInRows ? [...rowTexts(context.results, context.environment.conventions)] : [];
    const lacking = rows.findIndex(([path, , , to]) => !path || !to);
    if (lacking >= 0)
      throw new Error(`Result row ${lacking + 1} needs a file in its first field and a zip in its fourth`);
    for (const [path, match, except, to] of rows) {
      const files = [{ path, match, except, subfolders: given.rowSubfolders, optional: false }];
      await makeZip(to, { ...given, file: undefined, fromResult: false, fromRows: false, files }, context);
    }
  },
  examples: [
    {
      title: "Archive the day's files",
      settings: { file: "out/*.csv", to: "archive/day.zip", afterwards: "delete", addToResult: true },
      files: { "out/a.csv": "a" },
      removes: ["out/a.csv"],
      resultFiles: ["archive/day.zip"],
    },
    {
      title: "A zip for each result row",
      settings: { zipsInRows: true, rowSubfolders: true, addToResult: true },
      input: {
        fields: { from: "text", like: "text", except: "text", zip: "text" },
        rows: [
          ["north", null, null, "north.zip"],
          ["south", null, null, "south.zip"],
        ],
      },
      files: { "north/a.csv": "a", "south/may/b.csv": "b" },
      resultFiles: ["north.zip", "south.zip"],
    },
  ],
});
