import { realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import { statOf } from "../../../base/system/paths.ts";
import type { EntryDefinition } from "../../../sdk/entry.ts";
import { copyWhole, existingSetting, moveWhole, placer, stamped, stampSetting } from "./placing.ts";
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

const advanced = true;

const settings = setting.object({
  ...selectionSettings,
  files: setting
    .list("More files", fileChoice.extend({ to: setting.folder("To", { placeholder: "Same" }).optional() }), {
      advanced,
    })
    .default([]),
  to: setting.folder("To", { description: "A folder, which is made if it is missing." }).optional(),
  existing: existingSetting,
  toFile: setting.flag("To names a file, not a folder", { advanced }).default(false),
  flatten: setting.flag("Leave out the files' subfolders", { advanced }).default(false),
  stamp: stampSetting,
  atLeast: atLeastSetting,
  addToResult: addToResultSetting,
  forgetOriginals: setting
    .flag("Take the originals off the result files", { advanced, description: "Those that are moved always are." })
    .default(false),
});

function check(given: z.output<typeof settings>): void {
  checkSelection(given);
  const needsTarget = given.file || given.fromResult || given.fromRows || given.files.some(({ to }) => !to);
  if (needsTarget && !given.to) throw new SettingError("to", "To needs a value");
}

/** What Copy files and Move files have in common. */
export const transferEntry = (action: "copy" | "move") =>
  ({
    settings,
    check,
    caption: (given) => `${selectionCaption(given)}${given.to ? ` → ${basename(given.to)}` : ""}`,
    async run(given, context) {
      const { environment, log, signal } = context;
      const files = selectFiles(given, context);
      demandAtLeast(given.atLeast, files.length);
      const [place, now, seen] = [placer(given.existing), Date.now(), new Set<string>()];
      const moves = files.flatMap(({ path, name, choice }) => {
        const target = environment.path(choice?.to ?? given.to!);
        const wanted = stamped(
          given.toFile ? target : join(target, given.flatten ? basename(name) : name),
          given.stamp,
          context,
          now,
        );
        const key = action === "move" ? path : JSON.stringify([path, wanted]);
        if (seen.has(key)) return [];
        seen.add(key);
        const to = place(wanted);
        if (to && statOf(to) && realpathSync(to) === realpathSync(path))
          throw new Error(`${path} would replace itself`);
        return to ? [{ from: path, to }] : [];
      });
      const sources = new Set(moves.map(({ from }) => from));
      const overtaken = moves.find(({ to }) => sources.has(to));
      if (overtaken) throw new Error(`${overtaken.to} is one of the chosen files, and would be replaced by another`);
      let done = 0;
      try {
        for (const { from, to } of moves) {
          signal.throwIfAborted();
          await (action === "move" ? moveWhole : copyWhole)(from, to);
          log.detailed(`${from} → ${to}`);
          context.figures.files = ++done;
        }
      } finally {
        const made = moves.slice(0, done);
        changeResultFiles(
          context,
          given.addToResult ? made.map(({ to }) => to) : [],
          action === "move" || given.forgetOriginals ? made.map(({ from }) => from) : [],
        );
      }
      const skipped = seen.size - done;
      log.basic(
        `${action === "move" ? "Moved" : "Copied"} ${countFiles(done)}${skipped > 0 ? `, and skipped ${skipped}` : ""}`,
      );
    },
  }) satisfies Partial<EntryDefinition<typeof settings>>;
