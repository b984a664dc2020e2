import { copyFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { TreeReport } from "../../../shared/api/migration.ts";
import { flowSuffix } from "../../../shared/flow.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { savePassword } from "../../base/keychain.ts";
import { messageOf } from "../../base/errors.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { formatFlow } from "../../storage/repositories/flow-file.ts";
import type { Project } from "../../storage/repositories/project-file.ts";
import { findProject, projectFolderOf, readProject } from "../../storage/repositories/project-file.ts";
import { formatProject } from "../../storage/repositories/project-format.ts";
import { convertedName, originalDigest, savedForm } from "../../storage/repositories/saved-form.ts";
import { testFileOf } from "../../storage/step-tests/test-file.ts";
import { keepImportFindings } from "../../storage/user/import-reports.ts";
import { makeFolder, pathWithin } from "../../base/system/paths.ts";
import { Nearby } from "./folders.ts";
import { needsOf } from "./needs.ts";
import type { OpenedOriginal, Progress } from "./open-tree.ts";
import { openTree } from "./open-tree.ts";
import { projectVariables } from "./project-variables.ts";
import { linkFlows } from "./references.ts";
import { readTree } from "./tree.ts";

export interface ConvertOptions {
  /** Settings for the project, over any that it has. */
  settings?: Pick<ProjectSettings, "paths" | "variables" | "encoding" | "kettle">;
  /** Also map the folders for which there is a suggestion. */
  mapSuggested?: boolean;
  /** Write over converted files that have changed since. */
  replace?: boolean;
  /** Stores a password. By default in the system keychain; with `false`, nowhere. */
  keepPassword?: typeof savePassword | false;
  progress?: Progress;
}

/** Where each flow goes. Two that differ only in their ending or letter case are told apart by a number. */
function placeFlows(opened: OpenedOriginal[], root: string, out: string) {
  const taken = new Set<string>();
  return opened.map((each) => {
    const stem = join(out, relative(root, each.original)).replace(/\.\w+$/, "");
    let file = stem + flowSuffix[each.flow.kind];
    for (let count = 2; taken.has(file.toLowerCase()); count++) file = `${stem}-${count}${flowSuffix[each.flow.kind]}`;
    taken.add(file.toLowerCase());
    const way = (to: string) => pathWithin(dirname(file), to) || ".";
    const folder = projectFolderOf(dirname(each.original));
    each.flow.imported = {
      ...each.flow.imported,
      from: way(each.original),
      folder: way(folder === undefined || folder === out ? dirname(each.original) : folder),
      ...(file === convertedName(each.original) &&
        existsSync(each.original) && { digest: originalDigest(readFileSync(each.original)) }),
    };
    return { ...each, file };
  });
}

/** Those of the repeating Start entries. A job that was imported before keeps the schedules that it has now, or none. */
function newSchedules(placed: ReturnType<typeof placeFlows>, out: string, existing?: ProjectSettings) {
  return Object.fromEntries(
    placed.flatMap(({ file, times }) => {
      const flow = pathWithin(out, file);
      return times && !(existing && existsSync(file))
        ? [[flow.slice(0, -flowSuffix.job.length), { flow, ...times }]]
        : [];
    }),
  );
}

/** Later settings win, name by name. */
function merged(...layers: ProjectSettings[]): ProjectSettings {
  const settings: Record<string, string | object> = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries<string | object | undefined>({ ...layer }))) {
    if (typeof value === "string" || Array.isArray(value)) settings[key] = value;
    else if (value && Object.keys(value).length > 0) settings[key] = { ...(settings[key] as object), ...value };
  }
  return settings;
}

/** Mapped folders as a project in `out` spells them. They were written from the folder `from`. */
function mappedFrom(from: string, out: string, paths: Record<string, string> = {}) {
  const moved = (folder: string) =>
    folder.includes("${") || isAbsolute(folder) ? folder : pathWithin(out, resolve(from, folder)) || ".";
  return Object.fromEntries(Object.entries(paths).map(([prefix, folder]) => [prefix, moved(folder)]));
}

async function writeFlow(file: string, text: string, replace = false): Promise<void> {
  if (!existsSync(file)) {
    makeFolder(dirname(file));
    writeFileSync(file, text, { flag: "wx" });
  } else if (readFileSync(file, "utf8") !== text) {
    if (!replace) {
      throw new Error(
        `${basename(file)} was left alone: it or its original has changed since the last import. To write over it, delete it or give --replace`,
      );
    }
    await saveFile(file, text);
  }
}

/** It is the original that is converted, although its jobs run the file that was saved beside it. */
async function reportSavedEdits({ original, file, report }: ReturnType<typeof placeFlows>[number]): Promise<void> {
  const saved = convertedName(original);
  // A saved file that does not open may hold edits too.
  if (file === saved || !(await savedForm(original).catch(() => true))) return;
  const reason = `Edits saved in ${basename(saved)} beside the original are left out: ${basename(original)} was converted. Make them again in the converted file`;
  report.unsupported.push({ step: "", type: "Saved edits", reason });
  Object.assign(report, { complete: false, runsInKettle: false });
}

/** The names of the passwords that were stored. Where there is no keychain, that is none. */
async function keepPasswords(
  values: Record<string, string>,
  project: string,
  keep: ConvertOptions["keepPassword"] = savePassword,
) {
  const kept = new Set<string>();
  try {
    for (const [variable, value] of keep ? Object.entries(values) : []) {
      if (keep) await keep({ project, variable }, value);
      kept.add(variable);
    }
  } catch {
    // The rest are reported as variables to be given.
  }
  return kept;
}

/** Converts Kettle and Hop files into a project. It leaves them as they are, runs nothing and connects nowhere. */
export async function convertTree(
  paths: string[],
  outFolder: string,
  options: ConvertOptions = {},
): Promise<TreeReport> {
  const out = resolve(outFolder);
  const tree = readTree(paths.map((path) => resolve(path)));
  if (tree.originals.length === 0) throw new Error(`There are no Kettle or Hop files in ${paths.join(", ")}`);
  const existing = existsSync(join(out, PROJECT_FILE)) ? (await readProject(out)).settings : undefined;
  const source = await findProject(tree.root);
  const { opened, reports, passwords } = await openTree(tree, { searchesWhole: true, progress: options.progress });
  const placed = placeFlows(opened, tree.root, out);
  const found = projectVariables(placed, tree, out);
  const settings = merged(
    { ...found.settings, schedules: newSchedules(placed, out, existing) },
    source ? { ...source.settings, paths: mappedFrom(source.folder, out, source.settings.paths) } : {},
    existing ?? {},
    { ...options.settings, paths: mappedFrom(process.cwd(), out, options.settings?.paths) },
  );
  const project: Project = { folder: out, settings };

  const secrets = { ...found.passwords, ...passwords.variables };
  const used = new Set(placed.flatMap(({ flow }) => flow.imported?.passwords ?? []));
  const wanted = Object.fromEntries(Object.entries(secrets).filter(([name]) => used.has(name)));
  const kept = await keepPasswords(wanted, out, options.keepPassword);
  const loaded = placed.map(({ flow, file, variables }) => {
    const there = Object.entries(variables).filter(([name]) => kept.has(name) || !Object.hasOwn(wanted, name));
    return { flow, file, project, variables: Object.fromEntries(there) };
  });

  const outputs = new Map(placed.map(({ original, file }) => [original.toLowerCase(), file]));
  const originals = new Nearby(
    tree.root,
    placed.map(({ original }) => original),
  );
  for (const [index, each] of loaded.entries()) {
    const { report } = placed[index];
    try {
      await reportSavedEdits(placed[index]);
      report.differences.push(...(await linkFlows(each, outputs, originals)));
      await writeFlow((report.output = each.file), formatFlow(each.flow), options.replace);
      const [tests, copy] = [placed[index].original, each.file].map(testFileOf);
      if (each.flow.kind === "transformation" && existsSync(tests) && !existsSync(copy)) copyFileSync(tests, copy);
    } catch (error) {
      Object.assign(report, { complete: false, runsInKettle: false, error: messageOf(error) });
    }
  }

  const needs = await needsOf(loaded, tree.root, new Nearby(tree.root, tree.files));
  if (options.mapSuggested) {
    const suggested = needs.folders.flatMap(({ name, suggestion }) =>
      suggestion ? [[name, pathWithin(out, suggestion) || "."]] : [],
    );
    project.settings = merged(settings, { paths: Object.fromEntries(suggested) });
    needs.folders = needs.folders.filter(({ suggestion }) => !suggestion);
  }
  if (placed.length > 0 && !isDeepStrictEqual(existing, project.settings))
    await saveFile(join(out, PROJECT_FILE), formatProject(project.settings));
  // The import has succeeded even where the data folder cannot be written.
  await keepImportFindings(out, reports).catch(() => {});
  return { files: reports, needs, keptPasswords: kept.size };
}
