import { existsSync, readdirSync } from "node:fs";
import { basename, join, parse, resolve, sep } from "node:path";
import type { Opening, ProjectView, Version, Welcome } from "../../../shared/api/workspace.ts";
import { flowKindOf, flowLabel } from "../../../shared/flow-files.ts";
import type { ProjectSettings } from "../../../shared/project.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { messageOf } from "../../base/errors.ts";
import { homeFolder } from "../../base/home.ts";
import { textToSave } from "../../storage/repositories/patching/patch.ts";
import { sortedPaths } from "../../storage/repositories/find-flow.ts";
import { locate, readFlowBytes } from "../../storage/repositories/locate.ts";
import { holdsFlows, isFile, isNamedAsRepository, openRepository } from "../../storage/repositories/open-repository.ts";
import { projectFolderOf } from "../../storage/repositories/project-file.ts";
import { formatProject, parseProject } from "../../storage/repositories/project-format.ts";
import { save } from "../../storage/repositories/repository.ts";
import { exampleProject } from "./example.ts";
import { readFlow } from "./stored-flows.ts";
import { trust } from "../../storage/user/trust.ts";
import { allDrafts, designerState } from "../../storage/user/user-state.ts";
import { refuseInProject } from "./refuse-passwords.ts";

const nameOf = (root: string) => (isNamedAsRepository(root) ? parse(root).name : basename(root));

export async function readProject(folder: string): Promise<ProjectView> {
  const repository = openRepository(folder);
  const { paths, partial } = await repository.list();
  const flows = sortedPaths(paths).map((path) => ({ path, file: join(folder, path), kind: flowKindOf(path)! }));
  const file = join(folder, PROJECT_FILE);
  const { kind } = repository;
  const view: ProjectView = { kind, folder, file, version: null, name: nameOf(folder), settings: {}, flows, partial };
  try {
    const stored = await repository.read(PROJECT_FILE);
    view.version = stored?.version ?? null;
    if (stored) view.settings = parseProject(new TextDecoder().decode(stored.bytes));
  } catch (error) {
    view.error = messageOf(error);
  }
  return { ...view, name: view.settings.name ?? view.name };
}

export async function saveProject(folder: string, settings: ProjectSettings, expected: Version): Promise<ProjectView> {
  const text = formatProject(settings);
  parseProject(text);
  await refuseInProject(folder, settings, (await readProject(folder)).settings);
  const repository = openRepository(folder);
  const stored = await repository.read(PROJECT_FILE);
  const edited = await textToSave(stored?.bytes, text, (written) => formatProject(parseProject(written)));
  await save(repository, PROJECT_FILE, edited, expected);
  return readProject(folder);
}

export async function openPath(given: string): Promise<Opening> {
  const path = resolve(given);
  const isFolder = holdsFlows(path);
  if (!isFolder) await readFlowBytes(path);
  const folder = isFolder ? (projectFolderOf(path) ?? path) : locate(path).root;
  const project = await readProject(folder);
  const session = designerState().recent.find((each) => each.folder === folder);
  const asked = isFolder || path === project.file ? undefined : path;
  const drafts = allDrafts().filter(({ file }) => file.startsWith(folder + sep) || session?.files.includes(file));
  const inside = project.flows.map(({ file }) => file).filter((file) => file.startsWith(path));
  const first = inside.find((file) => !file.includes(sep, path.length + 1)) ?? inside.at(0);
  const remains = (file: string) => existsSync(file) || project.flows.some((flow) => flow.file === file);
  const earlier = session?.files.filter(remains) ?? (first && !asked ? [first] : []);
  const files = [...new Set([...earlier, ...drafts.map(({ file }) => file), ...(asked ? [asked] : [])])];
  return { project, drafts, files, active: asked ?? files.find((file) => file === session?.active) ?? files[0] };
}

export async function createProject(folder: string, name = nameOf(folder)): Promise<void> {
  if (await openRepository(folder).read(PROJECT_FILE)) return;
  const wasEmpty = !existsSync(folder) || (!isFile(folder) && readdirSync(folder).length === 0);
  await saveProject(folder, { name }, null);
  if (wasEmpty) trust(join(folder, PROJECT_FILE));
}

export async function personalProject(): Promise<string> {
  const folder = join(homeFolder(), "flows");
  await createProject(folder, "My flows");
  return folder;
}

export async function welcome(): Promise<Welcome> {
  const examples = (await readProject(exampleProject())).flows.map(async ({ file }) => {
    const stored = await readFlow(file);
    return { file, name: flowLabel(file), description: "flow" in stored ? stored.flow.description : undefined };
  });
  const recent = designerState().recent.map(({ folder }) => folder);
  return { recent: recent.filter((folder) => existsSync(folder)), examples: await Promise.all(examples) };
}
