import { setting } from "../../../sdk/settings.ts";
import type { EntryContext } from "../../../sdk/entry.ts";

export const addToResultSetting = setting
  .flag("Add the new files to the result files", {
    advanced: true,
    description: "Later entries can then copy, zip or mail them.",
  })
  .default(false);

export function changeResultFiles({ results }: EntryContext, added: string[], gone: string[] = []): void {
  const leaving = new Set(gone);
  results.files = [...new Set([...results.files.filter((path) => !leaving.has(path)), ...added])];
}
