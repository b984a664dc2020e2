import type { Draft, StoredFlow } from "../../../shared/api/workspace.ts";
import type { Flow, FlowKind } from "../../../shared/flow.ts";
import { withPlaces } from "./arrange.ts";
import { showLeftPane } from "../window/layout.ts";
import { host } from "../../host.ts";
import { currentProject, useProjectStore } from "../project/project.ts";
import { messageOf } from "../../controls/basics/index.ts";
import { logRenames } from "./rename-log.ts";
import { nothing } from "./selection.ts";
import type { Tab } from "./tabs.ts";
import { replaceFlow, tabById, updateTab, useTabs } from "./tabs.ts";
import { flowMoved } from "../project/flow-moves.ts";

let lastId = 0;

export const tabOfFile = (file: string) => useTabs.getState().tabs.find((tab) => tab.file === file);

export const activate = (tab: Tab) => useTabs.setState({ activeId: tab.id });

function newTab(file: string, stored: StoredFlow, draft?: Draft): Tab {
  const read = "flow" in stored ? stored.flow : undefined;
  const saved = read && withPlaces(read);
  if (saved) logRenames(saved, []);
  const tab: Tab = {
    id: ++lastId,
    file,
    read,
    saved,
    version: stored.version,
    past: [],
    future: [],
    selection: nothing,
  };
  if (!draft) return saved ? { ...tab, document: { file, flow: saved } } : { ...tab, ...stored };
  logRenames(draft.flow, draft.renames ?? []);
  const notice = stored.version === draft.version || stored.version === null ? "recovered" : "changed";
  return { ...tab, document: { file, flow: draft.flow }, version: draft.version, past: saved ? [saved] : [], notice };
}

async function loadTab(file: string, draft?: Draft): Promise<Tab> {
  const stored = await host.readFlow(file);
  try {
    return newTab(file, stored, draft);
  } catch (error) {
    return newTab(file, { version: stored.version, error: `It could not be laid out: ${messageOf(error)}` }, draft);
  }
}

function addTab(tab: Tab): void {
  if (!tabOfFile(tab.file)) useTabs.setState(({ tabs }) => ({ tabs: [...tabs, tab] }));
  activate(tabOfFile(tab.file)!);
}

export const openFlow = async (file: string) => addTab(tabOfFile(file) ?? (await loadTab(file)));

/** Replaces the open project and its tabs with those of a path. */
export async function showProject(path: string): Promise<void> {
  const { project, files, active, drafts } = await host.openPath(path);
  const draftOf = (file: string) => drafts.find((draft) => draft.file === file);
  const tabs = await Promise.all(files.map((file) => loadTab(file, draftOf(file))));
  useProjectStore.setState({ project: undefined });
  useTabs.setState({ tabs, activeId: tabs.find((tab) => tab.file === active)?.id });
  useProjectStore.setState({ project });
}

/** A flow with no file yet. It is given its name when it is first saved. */
export async function newFlow(kind: FlowKind, given?: Flow): Promise<void> {
  if (!currentProject()) await showProject(await host.personalProject());
  for (let count = 1; ; count++) {
    const name = `${given ? `${given.name}-result` : "untitled"}${count === 1 ? "" : `-${count}`}`;
    const file = await host.flowFile(currentProject()!.folder, name, kind);
    if ((await host.versions([file]))[0] !== null || tabOfFile(file)) continue;
    await host.beginFlow(file);
    flowMoved(file);
    showLeftPane("Steps");
    return addTab(newTab(file, { version: null, flow: given ? { ...given, name } : await host.blankFlow(kind, name) }));
  }
}

/** Shows what is on disk. Undo brings back what was there before. */
export async function reloadTab(id: number, unless?: (tab: Tab) => boolean): Promise<void> {
  const stored = await host.readFlow(tabById(id)!.file);
  const tab = tabById(id);
  if (!tab || unless?.(tab)) return;
  const fresh = { version: stored.version, notice: undefined, error: undefined };
  if ("error" in stored) {
    const past = tab.document ? [...tab.past, tab.document.flow] : tab.past;
    return updateTab(id, { ...fresh, past, error: stored.error, document: undefined, selection: nothing });
  }
  const saved = withPlaces(stored.flow);
  logRenames(saved, tab.savedRenames ?? []);
  replaceFlow(tab, saved, { ...fresh, read: stored.flow, saved });
}
