import { produce } from "immer";
import { create } from "zustand";
import type { FlowDocument } from "../../../shared/api/document.ts";
import type { Version } from "../../../shared/api/workspace.ts";
import type { Flow, Step } from "../../../shared/flow.ts";
import { settleGroups } from "../../../shared/groups.ts";
import type { Rename } from "../../../shared/renames.ts";
import { renamesBetween } from "../../../shared/renames.ts";
import { toast } from "../../controls/basics/toast.tsx";
import { logRenames, renamesOf } from "./rename-log.ts";
import type { Selection } from "./selection.ts";
import { nothing, sameSelection, selectionAfter } from "./selection.ts";

const MOST_UNDO_STEPS = 500;

export interface Tab {
  /** Stays the same when the file is renamed. */
  id: number;
  file: string;
  /** Missing if the file could not be opened, and then `error` says why. */
  document?: FlowDocument;
  error?: string;
  /** The flow as it was last read or saved, and the file's version then. */
  saved?: Flow;
  version: Version;
  /** The flow as it was last read, before its steps were given places. */
  read?: Flow;
  /** The renames that the saved flow has been through, and that its tests have followed. */
  savedRenames?: Rename[];
  /** What the user should know about the file. */
  notice?: "changed" | "deleted" | "recovered";
  past: Flow[];
  future: Flow[];
  /** The `merge` key of the last edit. */
  merge?: string;
  selection: Selection;
}

interface TabsState {
  tabs: Tab[];
  activeId?: number;
  /** A new object each time that steps should be brought into view. */
  reveal?: { steps: string[] };
}

export const useTabs = create<TabsState>(() => ({ tabs: [] }));

const activeOf = ({ tabs, activeId }: TabsState) => tabs.find((tab) => tab.id === activeId);

export const activeTab = () => activeOf(useTabs.getState());
export const tabById = (id: number) => useTabs.getState().tabs.find((tab) => tab.id === id);
export const useActiveTab = <Part>(pick: (tab: Tab | undefined) => Part) => useTabs((state) => pick(activeOf(state)));

export const activeDocument = () => activeTab()?.document;
export const hasFlow = () => activeDocument() !== undefined;
export const useActiveDocument = () => useActiveTab((tab) => tab?.document);

export const currentSelection = () => activeTab()?.selection ?? nothing;
export const useSelection = () => useActiveTab((tab) => tab?.selection ?? nothing);

export const isDirty = (tab: Tab) => tab.document !== undefined && tab.document.flow !== tab.saved;

export const unsavedRenames = (tab: Tab) => renamesBetween(tab.savedRenames ?? [], renamesOf(tab.document?.flow));

/** Calls `listener` whenever the active flow is edited, or another becomes active. */
export function onActiveDocument(listener: (document: FlowDocument | undefined) => void): () => void {
  return useTabs.subscribe((state, earlier) => {
    if (activeOf(state)?.document !== activeOf(earlier)?.document) listener(activeOf(state)?.document);
  });
}

export function updateTab(id: number, change: Partial<Tab>): void {
  useTabs.setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, ...change } : tab)) }));
}

type RenameListener = (document: FlowDocument, renames: Rename[]) => void;

const renameListeners: RenameListener[] = [];

/** Calls `listener` when an edit renames something, or an undo takes that back. */
export const onRenames = (listener: RenameListener) => void renameListeners.push(listener);

type RenameGuard = (file: string | undefined) => string | undefined;

const renameGuards: RenameGuard[] = [];

/** While `guard` gives a reason, an edit, undo or redo that renames something is refused with it. */
export const guardRenames = (guard: RenameGuard) => void renameGuards.push(guard);

export const whyNoRenames: RenameGuard = (file) => renameGuards.map((guard) => guard(file)).find(Boolean);

/** Puts another flow in a tab, as one step that can be undone. */
export function replaceFlow(tab: Tab, flow: Flow, change: Partial<Tab> = {}): void {
  const before = tab.document?.flow;
  logRenames(flow, renamesOf(before));
  const renames = before ? renamesBetween(renamesOf(before), renamesOf(flow)) : [];
  const refusal = renames.length > 0 && whyNoRenames(tab.file);
  if (refusal) return toast(refusal, "error");
  updateTab(tab.id, {
    document: { file: tab.file, flow },
    selection: before ? selectionAfter(tab.selection, before, flow) : nothing,
    past: before ? [...tab.past.slice(-MOST_UNDO_STEPS), before] : tab.past,
    future: [],
    merge: undefined,
    ...change,
  });
  if (renames.length > 0) for (const listener of renameListeners) listener({ file: tab.file, flow }, renames);
}

export interface EditOptions {
  /** Edits in a row with the same key are undone together. */
  merge?: string;
  /** The flow to edit, if the user may have gone to another tab since the work began. */
  file?: string;
  /** What the edit renames. */
  renames?: Rename[];
}

/** Changes the active flow. The recipe is given a draft, as in immer. */
export function editFlow(recipe: (flow: Flow) => void, { merge, file, renames }: EditOptions = {}): void {
  const tab = file === undefined ? activeTab() : useTabs.getState().tabs.find((each) => each.file === file);
  if (!tab?.document) return;
  const flow = produce(tab.document.flow, (draft) => {
    recipe(draft);
    settleGroups(draft);
  });
  if (flow === tab.document.flow) return;
  if (renames) logRenames(flow, [...renamesOf(tab.document.flow), ...renames]);
  replaceFlow(tab, flow, merge !== undefined && merge === tab.merge ? { merge, past: tab.past } : { merge });
}

/** Edits that are `typedAt` one place of a step are undone together. */
export function editStep(name: string, recipe: (step: Step, flow: Flow) => void, typedAt?: string): void {
  editFlow(
    (flow) => {
      const step = flow.steps.find((each) => each.name === name);
      if (step) recipe(step, flow);
    },
    { merge: typedAt && `${name}: ${typedAt}` },
  );
}

export function undo(): void {
  const tab = activeTab();
  if (!tab?.document || tab.past.length === 0) return;
  replaceFlow(tab, tab.past.at(-1)!, { past: tab.past.slice(0, -1), future: [tab.document.flow, ...tab.future] });
  // When the selected step is taken back, the rows that it was given come into view again.
  const [selected, other] = tab.selection.steps;
  const feeding = tab.document.flow.hops.find(({ to }) => to === selected && other === undefined);
  const isGone = currentSelection().steps.length === 0;
  if (feeding && isGone && activeDocument()!.flow.steps.some(({ name }) => name === feeding.from))
    select({ steps: [feeding.from] });
}

export function redo(): void {
  const tab = activeTab();
  if (tab && tab.future.length > 0) replaceFlow(tab, tab.future[0], { future: tab.future.slice(1) });
}

export function select(part: Partial<Selection>): void {
  const tab = activeTab();
  const selection = { ...nothing, ...part };
  if (tab && !sameSelection(tab.selection, selection)) updateTab(tab.id, { selection });
}

export const revealSteps = (steps: string[]) => useTabs.setState({ reveal: { steps } });

/** Selects one step and brings it into view. */
export function selectStep(name: string): void {
  if (!activeDocument()?.flow.steps.some((step) => step.name === name)) return;
  select({ steps: [name] });
  revealSteps([name]);
}
