import { parse, posix } from "node:path";
import { messageOf } from "../../../base/errors.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { inFolder, realPath } from "../../../connectors/file-systems/file-systems.ts";
import { describeFile } from "../../../connectors/files/list-files.ts";
import type { OutputFileOptions } from "../../../connectors/files/output-file.ts";
import { OutputFile } from "../../../connectors/files/output-file.ts";
import type { ZipEntry } from "../../../connectors/files/zip.ts";
import { openZip } from "../../../connectors/files/zip.ts";
import type { Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import { isWithin } from "../../../base/system/paths.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { afterwardsSettings, checkAfterwards, clearAway } from "../../common/files/afterwards.ts";
import { existingSetting, placed, placer, stamped, stampSetting } from "../../common/files/placing.ts";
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

/** No file appears until all have been unpacked. */
async function unpack(
  wanted: { entry: ZipEntry; path: string }[],
  zipName: string,
  optionsFor: (path: Location) => OutputFileOptions,
): Promise<void> {
  const drafts: OutputFile[] = [];
  try {
    for (const { entry, path } of wanted) {
      const options = optionsFor(path);
      const draft = await OutputFile.start(path, options);
      drafts.push(draft);
      try {
        for await (const chunk of entry.chunks) {
          options.signal?.throwIfAborted();
          await draft.write(chunk);
        }
      } catch (error) {
        throw new Error(`Cannot unpack ${entry.name} from ${zipName}: ${messageOf(error)}`, { cause: error });
      }
    }
    for (const draft of drafts) await draft.commit();
  } finally {
    for (const draft of drafts) await draft.rollback();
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
    ownFolder: setting
      .flag("A folder for each zip, named after it", {
        advanced: true,
        description: "The files of `sales.zip` then go into a subfolder `sales`.",
      })
      .default(false),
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
    const { environment, log, figures } = context;
    const place = placer(given.existing);
    const isWanted = nameTest(given.match, undefined, context.deadline);
    const isKept = nameTest(undefined, given.except, context.deadline);
    const isChosen = ({ name }: ZipEntry) =>
      [name, posix.basename(name)].some(isWanted) && [name, posix.basename(name)].every(isKept);
    const top = environment.path(given.to);
    figures.files = 0;
    for (const file of distinct(await selectFiles(given, context))) {
      const folder = given.ownFolder ? inFolder(top, parse(file.path).name) : top;
      const zip = await openZip(await describeFile(file.path));
      let made: string[];
      try {
        const realTop = await realPath(top);
        const wanted = await flatMapInTurn(zip.entries.filter(isChosen), async (entry) => {
          const path = stamped(inFolder(folder, entry.name), given.stamp, context);
          if (!isWithin(realTop, await realPath(path)))
            throw new Error(`${entry.name} in ${file.name} would land outside ${top}`);
          const free = await place(path);
          return free ? [{ entry, path: free }] : [];
        });
        await unpack(wanted, file.name, (path) => placed(given.existing, path, context));
        made = wanted.map(({ path }) => path);
      } finally {
        await zip.close();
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
