import { basename } from "node:path";
import type { z } from "zod";
import { SettingError } from "../../../base/errors.ts";
import { inFolder, removeFile } from "../../../connectors/file-systems/file-systems.ts";
import { moveWhole } from "../../../connectors/files/copy-file.ts";
import { setting } from "../../../sdk/settings.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import { placed, placer } from "./placing.ts";
import { changeResultFiles } from "./result-files.ts";
import { unreadFileGuard } from "./unread-files.ts";

/** What becomes of the files that an entry has packed, unpacked or sent. */
export const afterwardsSettings = {
  afterwards: setting
    .choice("Afterwards, the originals are", { keep: "Kept", delete: "Deleted", move: "Moved" })
    .default("keep"),
  moveTo: setting.folder("Moved to", { when: { afterwards: ["move"] } }).optional(),
};

type Afterwards = z.output<z.ZodObject<typeof afterwardsSettings>>;

export function checkAfterwards({ afterwards, moveTo }: Afterwards): void {
  if (afterwards === "move" && !moveTo) throw new SettingError("moveTo", "Moved to needs a value");
}

export async function clearAway(
  { afterwards, moveTo }: Afterwards,
  paths: string[],
  context: EntryContext,
): Promise<void> {
  if (afterwards === "keep") return;
  const place = placer("number");
  const guard = await unreadFileGuard(context);
  async function clear(path: string): Promise<void> {
    if (afterwards === "delete") return removeFile(path);
    const to = (await place(inFolder(context.environment.path(moveTo!), basename(path))))!;
    await moveWhole(path, to, placed("number", to, context));
  }
  const taken: string[] = [];
  for (const path of paths) if (await guard.take(path, () => clear(path))) taken.push(path);
  changeResultFiles(context, [], taken);
}
