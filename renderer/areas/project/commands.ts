import { registerCommands } from "../../controls/commands/registry.ts";
import { activate, newFlow } from "../../state/flows/opening.ts";
import { closeTab, saveAll, saveTab, saveTabAs } from "../../state/flows/saving.ts";
import { activeTab, hasFlow, isDirty, useTabs } from "../../state/flows/tabs.ts";
import { desktop } from "../../host.ts";
import { chooseFlow, chooseProject, closeProject, newProject } from "../../state/flows/project-actions.ts";
import { hasProject } from "../../state/project/project.ts";

const allTabs = () => useTabs.getState().tabs;

/** A browser keeps some keys for its own windows and tabs. */
const keys = (inDesktop: string, inBrowser: string) => (desktop ? inDesktop : inBrowser);

const turnTab = (offset: number) =>
  activate(allTabs().at((allTabs().indexOf(activeTab()!) + offset) % allTabs().length)!);

const file = (section: string) => ({ menu: "File", section }) as const;
const turning = { menu: "View", section: "tabs", enabled: () => allTabs().length > 1 } as const;

registerCommands([
  {
    ...file("new"),
    id: "file.new-transformation",
    title: "New transformation",
    shortcut: keys("Mod+N", "Alt+N"),
    movesFocus: true,
    run: () => newFlow("transformation"),
  },
  { ...file("new"), id: "file.new-job", title: "New job", run: () => newFlow("job") },
  { ...file("new"), id: "file.new-project", title: "New project…", run: newProject },
  { ...file("open"), id: "file.open", title: "Open flow…", shortcut: "Mod+O", movesFocus: true, run: chooseFlow },
  { ...file("open"), id: "file.open-project", title: "Open project…", run: chooseProject },
  {
    ...file("save"),
    id: "file.save",
    title: "Save",
    shortcut: "Mod+S",
    enabled: hasFlow,
    run: () => saveTab(activeTab()!.id),
  },
  {
    ...file("save"),
    id: "file.save-as",
    title: "Save as…",
    shortcut: "Mod+Shift+S",
    enabled: hasFlow,
    run: () => saveTabAs(activeTab()!.id),
  },
  { ...file("save"), id: "file.save-all", title: "Save all", enabled: () => allTabs().some(isDirty), run: saveAll },
  {
    ...file("close"),
    id: "file.close",
    title: "Close flow",
    shortcut: keys("Mod+W", "Alt+W"),
    enabled: () => activeTab() !== undefined,
    run: () => closeTab(activeTab()!.id),
  },
  {
    ...file("close"),
    id: "file.close-project",
    title: "Close project",
    enabled: hasProject,
    run: closeProject,
  },
  {
    ...turning,
    id: "view.next-flow",
    title: "Next flow",
    shortcut: keys("Mod+PageDown", "Alt+PageDown"),
    movesFocus: true,
    run: () => turnTab(1),
  },
  {
    ...turning,
    id: "view.previous-flow",
    title: "Previous flow",
    shortcut: keys("Mod+PageUp", "Alt+PageUp"),
    movesFocus: true,
    run: () => turnTab(-1),
  },
]);
