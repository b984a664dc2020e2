import { basename } from "node:path";
import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { fileKey, inFolder, nameKey } from "../../../connectors/file-systems/file-systems.ts";
import { copyWhole, moveWhole } from "../../../connectors/files/copy-file.ts";
import { setting } from "../../../sdk/settings.ts";
import type { EntryContext, EntryDefinition } from "../../../sdk/entry.ts";
import { existingSetting, placed, placer, stamped, stampSetting } from "./placing.ts";
import { addToResultSetting, changeResultFiles } from "./result-files.ts";
import {
  atLeastSetting,
  checkSelection,
  countFiles,
  demandAtLeast,
  fileChoice,
  selectFiles,
  selectionCaption,
  selectionSettings,
} from "./selection.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";
import { noteRead, unreadFileGuard } from "./unread-files.ts";

const advanced = true;

const settings = setting.object({
  ...selectionSettings,
  files: setting
    .list("More files", fileChoice.extend({ to: setting.folder("To", { placeholder: "Same" }).optional() }), {
      advanced,
      description: "Further files or folders, each of which may have a target of its own.",
    })
    .default([]),
  to: setting.folder("To", { description: "A folder, which is made if it is missing." }).optional(),
  targetsInRows: setting
    .flag("The rows name their targets too", {
      advanced,
      when: { fromRows: [true] },
      description: "A row's second field is then where its files go, and its third any pattern.",
    })
    .default(false),
  rowSubfolders: setting
    .flag("With their subfolders", {
      advanced,
      when: { targetsInRows: [true] },
      description: "Also takes the files at any depth below the folders that the rows name.",
    })
    .default(false),
  existing: existingSetting,
  toFile: setting
    .flag('"To" names a file, not a folder', {
      advanced,
      description: "The file gets that very path, and so can be given another name.",
    })
    .default(false),
  flatten: setting
    .flag("Leave out the files' subfolders", {
      advanced,
      description: "All files go straight into the target folder, however deep they were found.",
    })
    .default(false),
  stamp: stampSetting,
  atLeast: atLeastSetting,
  addToResult: addToResultSetting,
  forgetOriginals: setting
    .flag("Take the originals off the result files", { advanced, description: "Those that are moved always are." })
    .default(false),
});

function check(given: z.output<typeof settings>): void {
  checkSelection(given);
  const needsTarget =
    given.file || given.fromResult || (given.fromRows && !given.targetsInRows) || given.files.some(({ to }) => !to);
  if (needsTarget && !given.to) throw new SettingError("to", "To needs a value");
}

/** The selection, with each result row that names its own target as one of the files. */
function withRowTargets(given: z.output<typeof settings>, { results, environment }: EntryContext) {
  if (!given.fromRows || !given.targetsInRows) return given;
  const named = Array.from(rowTexts(results, environment.conventions), ([path, to, match], at) => {
    if (!path || !to)
      throw new Error(`Result row ${at + 1} needs a file in its first field and a target in its second`);
    return { path, to, match: match || undefined, subfolders: given.rowSubfolders, optional: false };
  });
  return { ...given, fromRows: false, files: [...given.files, ...named] };
}

/** What Copy files and Move files have in common. */
export const transferEntry = (action: "copy" | "move") =>
  ({
    settings,
    check,
    caption: (given) => `${selectionCaption(given)}${given.to ? ` → ${basename(given.to)}` : ""}`,
    async run(given, context) {
      const { environment, log, signal } = context;
      const files = await selectFiles(withRowTargets(given, context), context);
      demandAtLeast(given.atLeast, files.length);
      const place = placer(given.existing);
      const now = Date.now();
      const seen = new Set<string>();
      const moves = await flatMapInTurn(files, async ({ path, name, choice }) => {
        const target = environment.path(choice?.to ?? given.to!);
        const wanted = stamped(
          given.toFile ? target : inFolder(target, given.flatten ? basename(name) : name),
          given.stamp,
          context,
          now,
        );
        const key = action === "move" ? nameKey(path) : JSON.stringify([path, wanted].map(nameKey));
        if (seen.has(key)) return [];
        seen.add(key);
        const to = await place(wanted);
        if (to && (await fileKey(to)) === (await fileKey(path))) throw new Error(`${path} would replace itself`);
        return to ? [{ from: path, to }] : [];
      });
      const sources = new Set(await flatMapInTurn(moves, async ({ from }) => [await fileKey(from)]));
      for (const { to } of moves) {
        if (sources.has(await fileKey(to)))
          throw new Error(`${to} is one of the chosen files, and would be replaced by another`);
      }
      const guard = action === "move" ? await unreadFileGuard(context) : undefined;
      const made: typeof moves = [];
      try {
        for (const { from, to } of moves) {
          signal.throwIfAborted();
          const options = placed(given.existing, to, context);
          if (!guard) {
            await noteRead(from, context);
            await copyWhole(from, to, options);
          } else if (!(await guard.take(from, () => moveWhole(from, to, options)))) continue;
          environment.readFiles.noteWritten(to);
          log.detailed(`${from} → ${to}`);
          context.figures.files = made.push({ from, to });
        }
      } finally {
        changeResultFiles(
          context,
          given.addToResult ? made.map(({ to }) => to) : [],
          action === "move" || given.forgetOriginals ? made.map(({ from }) => from) : [],
        );
      }
      const done = made.length;
      const skipped = seen.size - done;
      log.basic(
        `${action === "move" ? "Moved" : "Copied"} ${countFiles(done)}${skipped > 0 ? `, and skipped ${skipped}` : ""}`,
      );
    },
  }) satisfies Partial<EntryDefinition<typeof settings>>;
