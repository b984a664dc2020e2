import { basename } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { OutputFile } from "../../../connectors/files/output-file.ts";
import { writeWhole } from "../../../connectors/files/write-whole.ts";
import type { ZipEntry } from "../../../connectors/files/zip.ts";
import { openZip } from "../../../connectors/files/zip.ts";
import { setting } from "../../../sdk/settings.ts";
import { statOf } from "../../../base/system/paths.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards, clearAway } from "../../common/files/afterwards.ts";
import { existingLabels, placer, stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";
import type { ChosenFile } from "../../common/files/selection.ts";
import { checkSelection, countFiles, distinct, selectFiles, selectionSettings } from "../../common/files/selection.ts";

async function pack(files: ChosenFile[], kept: ZipEntry[], target: OutputFile, signal: AbortSignal): Promise<void> {
  const zip = new (await import("yazl")).ZipFile();
  const packed = zip.outputStream as Readable;
  const fail = (error: Error) => packed.destroy(error);
  zip.on("error", fail);
  for (const { name, chunks } of kept) zip.addReadStream(Readable.from(chunks).on("error", fail), name);
  for (const { path, name } of files) zip.addFile(path, name);
  zip.end();
  await pipeline(packed, (chunks: AsyncIterable<Buffer>) => target.writeAll(chunks), { signal });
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
    const files = distinct(selectFiles(given, context)).filter(({ path }) => path !== wanted);
    const names = new Set<string>();
    for (const { name } of files) {
      if (names.has(name)) throw new Error(`Two files would both be called ${name} in the zip`);
      names.add(name);
    }
    if (files.length === 0) return log.warn("There are no files to pack");
    const path = placer(given.existing === "add" ? "replace" : given.existing)(wanted);
    if (!path) return log.basic(`${wanted} is already there`);
    await writeWhole(path, async (target) => {
      const old = given.existing === "add" && statOf(path) ? await openZip(path) : undefined;
      const kept = old?.entries.filter(({ name }) => !names.has(name)) ?? [];
      await pack(files, kept, target, signal).finally(() => old?.close());
    });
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
