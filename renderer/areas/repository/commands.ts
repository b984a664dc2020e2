import type { RepositoryKind } from "../../../shared/api/repositories.ts";
import { repositoryExtensions } from "../../../shared/api/repositories.ts";
import { isNativeFlow } from "../../../shared/flow-files.ts";
import { counted } from "../../../shared/run-words.ts";
import { registerCommands } from "../../controls/commands/registry.ts";
import { activeTab } from "../../state/flows/tabs.ts";
import { showLeftPane } from "../../state/window/layout.ts";
import { host } from "../../host.ts";
import { openPath } from "../../state/flows/project-actions.ts";
import { pickAbsolutePath } from "../../state/flows/pick-path.tsx";
import { currentProject, hasProject } from "../../state/project/project.ts";
import { ask } from "../../controls/basics/index.ts";
import { renameFlow, saveFirst, watchRenamings } from "./renaming.ts";
import { showRevisions } from "./revisions-dialog.tsx";
import { searchInFlows } from "./search-dialog.tsx";
import { compareWithRun } from "./run-comparison.tsx";
import { currentRun } from "../../state/runs/store.ts";

const extensions = repositoryExtensions;

async function pickNewFile(title: string, name: string): Promise<string | undefined> {
  const path = await pickAbsolutePath({
    title,
    mode: "save",
    onlyNames: true,
    extensions,
    start: `${name}.${extensions[0]}`,
  });
  return path && !extensions.some((end) => path.toLowerCase().endsWith(`.${end}`)) ? `${path}.${extensions[0]}` : path;
}

async function open(path: string | undefined): Promise<void> {
  if (!path) return;
  await openPath(path);
  showLeftPane("Project");
}

async function newRepository(): Promise<void> {
  const path = await pickNewFile("Name the new repository", "flows");
  if (path) await host.createProject(path);
  await open(path);
}

async function copyTo(kind: RepositoryKind): Promise<void> {
  if (!(await saveFirst("The copy takes the flows as they are saved."))) return;
  const { folder, name } = currentProject()!;
  const title = "Copy the project to";
  const path = await (kind === "sqlite" ? pickNewFile(title, name) : pickAbsolutePath({ title, mode: "folder" }));
  if (!path) return;
  const { flows, warnings } = await host.copyRepository(folder, path);
  const text = [`The copy is ${path}`, ...warnings].join(". ");
  if (await ask(`Copied ${counted(flows, "flow")}`, `${text}.`, ["Open the copy"])) await open(path);
}

const activeFlow = () => currentProject()?.flows.find(({ file }) => file === activeTab()?.file);
const inProject = { menu: "File", section: "repository", enabled: hasProject } as const;

watchRenamings();

registerCommands([
  { id: "repository.new", title: "New SQLite repository…", menu: "File", section: "new", run: newRepository },
  {
    id: "repository.open",
    title: "Open SQLite repository…",
    menu: "File",
    section: "open",
    run: async () => open(await pickAbsolutePath({ title: "Open a SQLite repository", extensions })),
  },
  {
    ...inProject,
    id: "repository.rename",
    title: "Rename or move flow…",
    enabled: () => isNativeFlow(activeFlow()?.file ?? ""),
    run: () => renameFlow(activeFlow()!),
  },
  {
    ...inProject,
    id: "repository.revisions",
    title: "Compare and restore revisions…",
    enabled: () => activeFlow() !== undefined,
    run: () => showRevisions(activeFlow()!.file),
  },
  {
    ...inProject,
    id: "repository.copy-to-sqlite",
    title: "Copy project to a SQLite file…",
    run: () => copyTo("sqlite"),
  },
  { ...inProject, id: "repository.copy-to-folder", title: "Copy project to a folder…", run: () => copyTo("folder") },
  {
    id: "run.compare",
    title: "Compare with the version that ran…",
    menu: "Run",
    section: "history",
    enabled: () => currentRun() !== undefined,
    run: compareWithRun,
  },
  {
    id: "repository.search",
    title: "Search in flows…",
    menu: "Edit",
    section: "find",
    shortcut: "Mod+Shift+F",
    enabled: hasProject,
    movesFocus: true,
    run: searchInFlows,
  },
]);
