import { basename } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileKey, readChunks } from "../../../connectors/file-systems/file-systems.ts";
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

export default defineEntry({
  label: "Zip",
  icon: "file-archive",
  help: "Packs files into a zip, which appears whole or not at all. With no files to pack, none is made.",
  keywords: ["compress", "archive"],
  settings: setting.object({
    ...selectionSettings,
    to: setting.outputFile("Zip file"),
    existing: setting.choice("If the zip is there", { ...existingLabels, add: "Add to it" }).default("fail"),
    ...afterwardsSettings,
    stamp: stampSetting,
    addToResult: addToResultSetting,
  }),
  check(given) {
    checkSelection(given);
    checkAfterwards(given);
  },
  caption: ({ to }) => basename(to),
  async run(given, context) {
    const { environment, log, signal } = context;
    const wanted = stamped(environment.path(given.to), given.stamp, context);
    const files = await flatMapInTurn(distinct(await selectFiles(given, context)), async (file) =>
      (await fileKey(file.path)) === (await fileKey(wanted)) ? [] : [file],
    );
    const names = new Set<string>();
    for (const { name } of files) {
      if (names.has(name)) throw new Error(`Two files would both be called ${name} in the zip`);
      names.add(name);
    }
    if (files.length === 0) return log.warn("There are no files to pack");
    const { existing } = given;
    const path = await placer(existing === "add" ? "replace" : existing)(wanted);
    if (!path) return log.basic(`${wanted} is already there`);
    if (existing === "add") await addTo(path, files, context);
    else await writeWhole(path, (target) => pack(files, [], target, signal), placed(existing, path, context));
    await clearAway(
      given,
      files.map((file) => file.path),
      context,
    );
    changeResultFiles(context, given.addToResult ? [path] : []);
    context.figures.files = files.length;
    log.basic(`Packed ${countFiles(files.length)} into ${path}`);
  },
  examples: [
    {
      title: "Archive the day's files",
      settings: { file: "out/*.csv", to: "archive/day.zip", afterwards: "delete", addToResult: true },
      files: { "out/a.csv": "a" },
      removes: ["out/a.csv"],
      resultFiles: ["archive/day.zip"],
    },
  ],
});
