import type { Version } from "../../../shared/api/workspace.ts";
import type { Flow } from "../../../shared/flow.ts";
import { fileNameOf, flowLabel, isNativeFlow } from "../../../shared/flow-files.ts";
import type { Rename } from "../../../shared/renames.ts";
import { pendingEdits } from "../../controls/commands/pending-edits.ts";
import { withoutChosenPlaces } from "./arrange.ts";
import { host } from "../../host.ts";
import { currentProject, refreshProject } from "../project/project.ts";
import { ask, askText, messageOf, toast } from "../../controls/basics/index.ts";
import { activate, reloadTab, tabOfFile } from "./opening.ts";
import { logRenames, renamesOf } from "./rename-log.ts";
import type { Tab } from "./tabs.ts";
import { isDirty, tabById, unsavedRenames, updateTab, useTabs } from "./tabs.ts";
import { flowMoved } from "../project/flow-moves.ts";
import { demandApplied } from "./unapplied.ts";

export const isUntitled = (tab: Tab) => tab.version === null && tab.document !== undefined;

/** Points a tab at the file that now holds its flow. */
export function moveTab(id: number, file: string, change: Partial<Tab> = {}): void {
  const document = change.document ?? tabById(id)?.document;
  const same = document?.file === file;
  updateTab(id, { ...change, file, document: document && !same ? { ...document, file } : document });
}

async function followInTests(file: string, renames: Rename[]): Promise<void> {
  if (renames.length === 0) return;
  await host
    .renameInTests(file, renames)
    .catch((error) => toast(`The flow is saved, but its tests still have the old names. ${messageOf(error)}`, "error"));
}

/** Undo takes back edits, but not the name and origin that saving under another file has given the flow. */
function undoStepsAs({ name, imported }: Flow, { past, future }: Tab): Pick<Tab, "past" | "future"> {
  function moved(earlier: Flow): Flow {
    const flow = { ...earlier, name, imported };
    logRenames(flow, renamesOf(earlier));
    return flow;
  }
  return { past: past.map(moved), future: future.map(moved) };
}

/** A flow that was named after its earlier file takes the present one's name, in its unsaved edits too. */
function nameAfterFile(id: number, earlier: string): void {
  const tab = tabById(id);
  if (tab?.document?.flow.name !== flowLabel(earlier)) return;
  const flow = { ...tab.document.flow, name: flowLabel(tab.file) };
  logRenames(flow, renamesOf(tab.document.flow));
  updateTab(id, { ...undoStepsAs(flow, tab), document: { ...tab.document, flow } });
}

/** Gives the file that was in the way, if nothing was written. Edits made meanwhile stay unsaved. */
async function write(tab: Tab, file: string, flow: Flow, expected: Version): Promise<string | undefined> {
  demandApplied(flow);
  const stored = await host.readFlow(file);
  // An earlier save may have written places for an edit that has since been undone.
  const asRead = tab.read && file === tab.file ? withoutChosenPlaces(flow, tab.read) : flow;
  const written = asRead === flow && "flow" in stored ? withoutChosenPlaces(flow, stored.flow) : asRead;
  const saved = await host.saveFlow({ file, flow: written }, expected, tab.file);
  if ("conflict" in saved) return saved.conflict;
  const savedRenames = renamesOf(tab.document!.flow);
  logRenames(flow, savedRenames);
  const current = tabById(tab.id)?.document;
  const document = current?.flow === tab.document!.flow && current.flow !== flow ? { file, flow } : current;
  const twin = tabOfFile(saved.file);
  if (twin && twin.id !== tab.id) removeTab(twin.id);
  // A copy leaves its original as it was, and starts with nothing.
  if (isUntitled(tab)) flowMoved(tab.file, saved.file);
  else if (saved.file !== tab.file) flowMoved(saved.file);
  moveTab(tab.id, saved.file, {
    ...(flow !== tab.document!.flow && undoStepsAs(flow, tabById(tab.id) ?? tab)),
    document,
    saved: flow,
    savedRenames,
    version: saved.version,
    notice: undefined,
    merge: undefined,
  });
  // A copy under another name leaves the tests with the flow that it was made from.
  if (file === tab.file || tab.version === null) await followInTests(saved.file, unsavedRenames(tab));
  if (saved.file !== file) toast(`Saved as ${fileNameOf(saved.file)}. ${fileNameOf(file)} is unchanged.`);
  if (saved.file !== tab.file || tab.version === null) await refreshProject();
  return undefined;
}

/** Gives whether it was saved. */
export async function saveTabAs(id: number): Promise<boolean> {
  const { file: earlier } = tabById(id)!;
  const { folder, flows } = currentProject()!;
  const subfolder = flows.find(({ file }) => file === earlier)?.path.replace(/[^/]*$/, "") ?? "";
  const accept = async (name: string) => {
    const tab = tabById(id)!;
    const file = await host.flowFile(folder, name, tab.document!.flow.kind);
    const flow = await host.flowSavedAs(tab.document!, file);
    const isOwn = file === tab.file;
    const refused =
      (!isOwn && tabOfFile(file)) ||
      (await write(tab, file, { ...flow, name: flowLabel(file) }, isOwn ? tab.version : null));
    if (refused) throw new Error(`There is already a flow called ${name}. Choose another name.`);
  };
  const value = subfolder + flowLabel(earlier).replace(/\.(ktr|kjb|hpl|hwf|xml)$/i, "");
  return (await askText({ title: "Save flow", label: "Name", value, button: "Save", accept })) !== undefined;
}

/** Gives whether it was saved. A file that has changed on disk is replaced only if the user says so. */
export async function saveTab(id: number): Promise<boolean> {
  const tab = tabById(id)!;
  if (!tab.document) return true;
  if (isUntitled(tab)) return saveTabAs(id);
  if (!isDirty(tab) && !tab.notice && isNativeFlow(tab.file)) return true;
  const inTheWay = await write(tab, tab.file, tab.document.flow, tab.version);
  if (inTheWay === undefined) return true;
  const other = tabOfFile(inTheWay);
  if (other && other.id !== id && isDirty(other)) return saveTabAs(id);
  const [version] = await host.versions([inTheWay]);
  const title = `${fileNameOf(inTheWay)} ${inTheWay === tab.file ? "has changed on disk" : "already exists"}`;
  const answer = await ask(title, "Replacing it loses what is in that file now.", [
    "Replace",
    "Save under another name",
  ]);
  if (answer !== "Replace") return answer !== undefined && saveTabAs(id);
  return (await write(tab, inTheWay, tab.document.flow, version)) === undefined || saveTab(id);
}

export async function saveAll(): Promise<void> {
  for (const tab of useTabs.getState().tabs.filter(isDirty)) {
    if (isUntitled(tab)) activate(tab);
    if (!(await saveTab(tab.id))) return;
  }
}

/** Asks about unsaved edits, and gives whether the tabs may go. */
export async function mayClose(tabs = useTabs.getState().tabs): Promise<boolean> {
  await pendingEdits();
  for (const tab of tabs.flatMap(({ id }) => tabById(id) ?? []).filter(isDirty)) {
    activate(tab);
    const text = "Your changes will be lost if you do not save them.";
    const answer = await ask(`Save the changes to ${flowLabel(tab.file)}?`, text, ["Don't save", "Save"]);
    if (answer === undefined || (answer === "Save" && !(await saveTab(tab.id)))) return false;
  }
  return true;
}

export function removeTab(id: number): void {
  useTabs.setState(({ tabs, activeId }) => {
    const index = tabs.findIndex((tab) => tab.id === id);
    const neighbour = tabs[index + 1] ?? tabs[index - 1];
    return { tabs: tabs.filter((tab) => tab.id !== id), activeId: activeId === id ? neighbour?.id : activeId };
  });
}

export async function closeTab(id: number): Promise<void> {
  if (await mayClose([tabById(id)!])) removeTab(id);
}

/** After a renaming. Unsaved edits stay; earlier versions go, as their old names lead nowhere or to another flow. */
export async function reloadMovedTab(id: number, from: string): Promise<void> {
  await reloadTab(id, isDirty);
  const tab = tabById(id);
  if (tab && isDirty(tab)) nameAfterFile(id, from);
  else updateTab(id, { past: [], future: [] });
}
