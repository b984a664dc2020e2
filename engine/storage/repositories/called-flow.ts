import { readdirSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { flowKindOf, isNativeFlow } from "../../../shared/flow-files.ts";
import { findName, sameName } from "../../../shared/names.ts";
import { openRepository } from "./open-repository.ts";
import { projectFolderOf } from "./project-file.ts";
import { convertedName, fileToRun } from "./saved-form.ts";
import { isWithin, pathWithin, statOf } from "../../base/system/paths.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { originalOf, repositoryRootOf } from "../../sdk/environment/imported.ts";
import { isWindowsPath, placeOnDisk, withoutFileScheme } from "../../sdk/environment/flow-paths.ts";

export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

/** The path as the disk spells it, if there is such a file or folder. Names from Windows often differ in letter case. */
function inAnyCase(path: string): string | undefined {
  try {
    if (statOf(path)) return path;
    const folder = dirname(path) === path ? undefined : inAnyCase(dirname(path));
    const name = folder && readdirSync(folder).find((each) => sameName(each, basename(path)));
    return folder && name && join(folder, name);
  } catch {
    return undefined;
  }
}

/** The files that an imported flow may mean by a path or a place in its repository, the likeliest first. */
export function meantFiles(environment: Environment, text: string): { file: string; isGuess: boolean }[] {
  const original = originalOf(environment.data);
  const path = withoutFileScheme(text).replaceAll("\\", "/");
  const root = repositoryRootOf(original, environment.data.flow.imported?.directory);
  const inRepository = isWindowsPath(path)
    ? []
    : [root, ...foldersUpFrom(dirname(original))].map((top) => join(top, path));
  const asWritten: string[] = [];
  try {
    asWritten.push(environment.localPath(text));
  } catch {
    // It is a path on another machine, which the caller reports if nothing is found.
  }
  const places = isAbsolute(path) ? [...asWritten, ...inRepository] : inRepository.toSpliced(1, 0, ...asWritten);
  const endings = flowKindOf(path) ? [""] : [".ktr", ".kjb", ".hpl", ".hwf", ""];
  return [...new Set(places)].flatMap((place) => {
    const isGuess = !asWritten.includes(place) && place !== inRepository[0];
    return endings.map((ending) => ({ file: place + ending, isGuess }));
  });
}

/** Where an imported flow's child may be. A converted flow runs the converted form of a Kettle file, if there is one. */
function placesOf(environment: Environment, text: string): string[] {
  if (!environment.data.flow.imported || isNativeFlow(text)) return [];
  const file = placeOnDisk(environment.data);
  const original = originalOf(environment.data);
  const twin = (meant: string) => convertedName(resolve(dirname(file), relative(dirname(original), meant)));
  return meantFiles(environment, text).flatMap(({ file: meant }) =>
    original === file ? [meant] : [twin(meant), meant],
  );
}

/** The file on disk of a flow that another one runs. */
export function findFlow(environment: Environment, text: string): string {
  for (const place of placesOf(environment, text)) {
    const found = inAnyCase(place);
    if (found && statSync(found).isFile()) return found;
  }
  return environment.localPath(text);
}

/**
 * A SQLite repository stands for the Samovar flows of the folder that holds it, so a copy that was left there is never
 * run in place of one that the repository has lost.
 */
async function findNamed(environment: Environment, text: string): Promise<string> {
  const { folder, repository } = environment.data.project ?? {};
  if (!folder || !repository) return findFlow(environment, text);
  const { paths } = await openRepository(repository).list();
  for (const wanted of placesOf(environment, text).map((place) => pathWithin(folder, place))) {
    const found = findName(paths, wanted);
    if (found) return join(repository, found);
  }
  const file = findFlow(environment, text);
  const path = pathWithin(folder, file);
  const isOfOtherProject = (projectFolderOf(dirname(file)) ?? "").length > folder.length;
  const isOutside = !isWithin(folder, file) || !isNativeFlow(file) || isOfOtherProject;
  return isOutside && !paths.includes(path) ? file : join(repository, path);
}

/** The path for `loadFlow` of a flow that another one runs. */
export const findChild = async (environment: Environment, text: string) =>
  fileToRun(await findNamed(environment, text));
