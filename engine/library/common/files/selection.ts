import { basename, dirname } from "node:path";
import type { z } from "zod";
import { counted } from "../../../../shared/run-words.ts";
import { SettingError } from "../../../base/errors.ts";
import { flatMapInTurn } from "../../../base/in-turn.ts";
import { javaRegex } from "../../../base/java-regex.ts";
import { isFolder, nameKey, realPath, statFile } from "../../../connectors/file-systems/file-systems.ts";
import type { FileChoice } from "../../../connectors/files/list-files.ts";
import { fileListSettings, findChosen, noSuchFile } from "../../../connectors/files/list-files.ts";
import { hasWildcard } from "../../../connectors/files/wildcards.ts";
import type { Location } from "../../../sdk/file-system.ts";
import { setting } from "../../../sdk/settings.ts";
import { isWithin, pathWithin } from "../../../base/system/paths.ts";
import type { EntryContext } from "../../../sdk/entry.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";
import { beforeDeadline } from "../../../base/system/deadline.ts";

const advanced = true;

export const fileChoice = fileListSettings.files.unwrap().element;

export const nameSettings = {
  match: setting
    .regex("Names that match", { placeholder: "All", description: "A regular expression for the whole name." })
    .optional(),
  except: setting.regex("Except", { advanced }).optional(),
};

export const resultChoice = {
  fromResult: setting.flag("The result files", { description: "Those that earlier entries left." }).default(false),
  resultMatch: setting.regex("Of them, names that match", { advanced, when: { fromResult: [true] } }).optional(),
  resultExcept: setting.regex("Of them, all except", { advanced, when: { fromResult: [true] } }).optional(),
};

/** The settings that choose the files which an entry works on. */
export const selectionSettings = {
  file: fileListSettings.file,
  files: fileListSettings.files,
  ...resultChoice,
  fromRows: setting
    .flag("The files that the result rows name", {
      advanced,
      description: "A row's first field is a file or folder, and its second any pattern for the names in that folder.",
    })
    .default(false),
};

export type Selection = z.output<z.ZodObject<typeof selectionSettings>>;

export const atLeastSetting = setting
  .count("Fail with fewer files than", {
    advanced,
    description: "Guards against a delivery that is missing or incomplete.",
  })
  .default(0);

export interface ChosenFile<Choice = FileChoice> {
  path: string;
  /** Its name, after any folders between it and the folder that was chosen, divided by `/`. */
  name: string;
  choice?: Choice;
}

export const countFiles = (count: number) => counted(count, "file");

export function nameTest(match?: string, except?: string, deadline?: number): (name: string) => boolean {
  const [wanted, unwanted] = [match, except].map((pattern) =>
    pattern ? javaRegex(pattern, { whole: true }) : undefined,
  );
  if (!wanted && !unwanted) return () => true;
  return (name) => beforeDeadline(deadline, () => (wanted?.test(name) ?? true) && !unwanted?.test(name));
}

export function checkSelection({ file, files, fromResult, fromRows }: Selection): void {
  if (!file && files.length === 0 && !fromResult && !fromRows) throw new SettingError("file", "File needs a value");
}

export function selectionCaption({ file, files, fromResult, fromRows }: Selection): string {
  const named = [...(file ? [file] : []), ...files.map(({ path }) => path)].map((path) => basename(path));
  return [...named, ...(fromResult ? ["result files"] : []), ...(fromRows ? ["result rows"] : [])].join(", ");
}

/** The folder that a choice starts from. */
export async function baseOf(path: Location): Promise<Location> {
  return hasWildcard(path) ? baseOf(dirname(path)) : (await isFolder(path)) ? path : dirname(path);
}

export function choicesOf<Choice extends FileChoice>(
  given: Omit<Selection, "files"> & { files: Choice[] },
  context: EntryContext,
) {
  const plain = (path: string, match?: string): FileChoice => ({
    path,
    match: match || undefined,
    subfolders: false,
    optional: false,
  });
  const rows = given.fromRows ? [...rowTexts(context.results, context.environment.conventions)] : [];
  if (rows.some(([path]) => !path)) throw new Error("A result row names no file");
  return [
    ...(given.file ? [plain(given.file)] : []),
    ...given.files,
    ...rows.map(([path, match]) => plain(path, match)),
  ] as (FileChoice & Partial<Choice>)[];
}

/**
 * The chosen files. A path that is missing is an error unless it may be, but a folder or wildcard may give no files.
 * Links to folders are not followed, so nothing outside the chosen folder is moved or deleted.
 */
export async function selectFiles<Choice extends FileChoice>(
  given: Omit<Selection, "files"> & { files: Choice[] },
  context: EntryContext,
) {
  const { environment, results } = context;
  type Chosen = ChosenFile<FileChoice & Partial<Choice>>;
  const listed = await flatMapInTurn(choicesOf(given, context), async (choice): Promise<Chosen[]> => {
    const path = environment.path(choice.path);
    const base = await baseOf(path);
    const needed = hasWildcard(path) ? base : path;
    if (!(await statFile(needed))) {
      if (choice.optional) return [];
      throw noSuchFile(needed);
    }
    const realBase = await realPath(base);
    const fits = nameTest(choice.match, choice.except, context.deadline);
    const found = await findChosen({ path: choice.path, subfolders: choice.subfolders }, environment);
    return flatMapInTurn(found, async ({ path: each, folder }) => {
      if (folder || (each !== path && !fits(basename(each)))) return [];
      const isInside = dirname(each) === base || isWithin(realBase, await realPath(dirname(each)));
      return isInside ? [{ path: each, name: pathWithin(base, each), choice }] : [];
    });
  });
  const fits = nameTest(given.resultMatch, given.resultExcept, context.deadline);
  const named = (given.fromResult ? results.files : []).filter((path) => fits(basename(path)));
  const left = await flatMapInTurn(named, async (path): Promise<Chosen[]> => {
    const found = await statFile(path);
    if (!found) throw noSuchFile(path);
    return found.folder ? [] : [{ path, name: basename(path) }];
  });
  return [...listed, ...left];
}

/** Each file once, though several choices may find it. */
export const distinct = <File extends ChosenFile>(files: File[]) => [
  ...new Map(files.map((file) => [nameKey(file.path), file])).values(),
];

export function demandAtLeast(least: number, count: number): void {
  if (count < least) throw new Error(`It found ${countFiles(count)}, and needs at least ${least}`);
}
