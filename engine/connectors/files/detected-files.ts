import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { SettingError } from "../../base/errors.ts";
import type { PlanContext } from "../../sdk/step.ts";
import type { FileListSettings, ListedFile } from "./list-files.ts";
import { listFiles } from "./list-files.ts";

/** For each planned step that has looked into its files: throws unless what it found holds for these too. */
const checks = new WeakMap<PlanContext, (files: ListedFile[]) => Promise<void>>();

const versionsOf = (files: ListedFile[]) => hash("sha1", files.map(({ path, version }) => path + version).join("\0"));

/**
 * `context.ask` for a look into the files that a step reads. `relied` picks what the plan rests on. If the run meets
 * other versions of the files, `filesToRead` looks again.
 */
export async function askFiles<Answer>(
  settings: FileListSettings,
  context: PlanContext,
  look: () => Promise<Answer>,
  relied: (answer: Answer) => unknown = (answer) => answer,
): Promise<Answer> {
  const { versions, answer } = await context.ask(async () => ({
    versions: versionsOf(await listFiles(settings, context.environment)),
    answer: await look(),
  }));
  checks.set(context, async (files) => {
    if (versionsOf(files) === versions || isDeepStrictEqual(relied(await look()), relied(answer))) return;
    const what = files.length === 1 ? `${files[0].label} has` : "The files have";
    throw new SettingError(
      "fields",
      `${what} changed since the run began, and the fields that were detected then do not fit. Run again, or list the fields`,
    );
  });
  return answer;
}

/** Whether a step's answer is one of `askFiles`. */
export const isAboutFiles = (answer: unknown) => typeof answer === "object" && answer !== null && "versions" in answer;

/** The versions of its files that a step reads in this run. */
export async function filesToRead(settings: FileListSettings, context: PlanContext): Promise<ListedFile[]> {
  const files = await listFiles(settings, context.environment);
  await checks.get(context)?.(files);
  return files;
}
