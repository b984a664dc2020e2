import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, parse, posix } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { OutputFile } from "../../../connectors/files/output-file.ts";
import type { ZipEntry } from "../../../connectors/files/zip.ts";
import { openZip } from "../../../connectors/files/zip.ts";
import { setting } from "../../../sdk/settings.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards, clearAway } from "../../common/files/afterwards.ts";
import { existingSetting, placer, stamped, stampSetting } from "../../common/files/placing.ts";
import { addToResultSetting, changeResultFiles } from "../../common/files/result-files.ts";
import {
  atLeastSetting,
  checkSelection,
  countFiles,
  demandAtLeast,
  distinct,
  nameTest,
  selectFiles,
  selectionCaption,
  selectionSettings,
} from "../../common/files/selection.ts";

/** Where a path really is, or would be, once the links on the way to it are followed. */
function realPlace(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync(path)
    : join(realPlace(dirname(path)), parse(path).base);
}

/** No file appears until all have been unpacked. */
async function unpack(
  wanted: { entry: ZipEntry; path: string }[],
  zipName: string,
  signal: AbortSignal,
): Promise<void> {
  const drafts: OutputFile[] = [];
  try {
    for (const { entry, path } of wanted) {
      const draft = new OutputFile(path);
      drafts.push(draft);
      try {
        for await (const chunk of entry.chunks) {
          signal.throwIfAborted();
          draft.write(chunk);
        }
      } catch (error) {
        throw new Error(`Cannot unpack ${entry.name} from ${zipName}: ${messageOf(error)}`, { cause: error });
      }
    }
    for (const draft of drafts) await draft.commit();
  } finally {
    for (const draft of drafts) draft.rollback();
  }
}

export default defineEntry({
  label: "Unzip",
  icon: "package-open",
  help: "Unpacks zip files into a folder, and never outside it. Of a zip that is damaged, or out of all proportion to its size, nothing is unpacked.",
  keywords: ["extract", "decompress", "archive"],
  settings: setting.object({
    ...selectionSettings,
    to: setting.folder("To"),
    existing: existingSetting,
    ...afterwardsSettings,
    match: setting
      .regex("Only names that match", { advanced: true, description: "With or without their folders." })
      .optional(),
    except: setting.regex("Except", { advanced: true }).optional(),
    ownFolder: setting.flag("A folder for each zip, named after it", { advanced: true }).default(false),
    stamp: stampSetting,
    atLeast: atLeastSetting,
    addToResult: addToResultSetting,
  }),
  check(given) {
    checkSelection(given);
    checkAfterwards(given);
  },
  caption: selectionCaption,
  async run(given, context) {
    const { environment, log, signal, figures } = context;
    const [place, isWanted, isKept] = [
      placer(given.existing),
      nameTest(given.match),
      nameTest(undefined, given.except),
    ];
    const isChosen = ({ name }: ZipEntry) =>
      [name, posix.basename(name)].some(isWanted) && [name, posix.basename(name)].every(isKept);
    const top = environment.path(given.to);
    figures.files = 0;
    for (const file of distinct(selectFiles(given, context))) {
      const folder = given.ownFolder ? join(top, parse(file.path).name) : top;
      const zip = await openZip(file.path);
      let made: string[];
      try {
        const realTop = realPlace(top);
        const wanted = zip.entries.filter(isChosen).flatMap((entry) => {
          const path = stamped(join(folder, entry.name), given.stamp, context);
          if (!isWithin(realTop, realPlace(path)))
            throw new Error(`${entry.name} in ${file.name} would land outside ${top}`);
          const placed = place(path);
          return placed ? [{ entry, path: placed }] : [];
        });
        await unpack(wanted, file.name, signal);
        made = wanted.map(({ path }) => path);
      } finally {
        zip.close();
      }
      await clearAway(given, [file.path], context);
      changeResultFiles(context, given.addToResult ? made : []);
      figures.files += made.length;
      log.basic(`Unpacked ${countFiles(made.length)} from ${file.name}`);
    }
    demandAtLeast(given.atLeast, figures.files);
  },
  examples: [
    {
      title: "A delivery",
      settings: { file: "in/*.zip", to: "work" },
      files: {
        "in/day.zip": {
          base64:
            "UEsDBBQAAAAAAAAAIQBDvrfoAQAAAAEAAAAFAAAAYS5jc3ZhUEsBAhQDFAAAAAAAAAAhAEO+t+gBAAAAAQAAAAUAAAAAAAAAAAAAAIABAAAAAGEuY3N2UEsFBgAAAAABAAEAMwAAACQAAAAAAA==",
        },
      },
      writes: { "work/a.csv": "a" },
    },
  ],
});
