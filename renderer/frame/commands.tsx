import { flushSync } from "react-dom";
import { flowLabel } from "../../shared/flow-files.ts";
import { placingBySelection, stepTypeChoices } from "../areas/canvas/adding.tsx";
import { stepChoices } from "../areas/canvas/finding.tsx";
import { focusCanvas } from "../areas/canvas/view.ts";
import type { Choice } from "../controls/commands/picker.tsx";
import { pick } from "../controls/commands/picker.tsx";
import { allCommands, isEnabled, menuItemOf, registerCommands, runCommand } from "../controls/commands/registry.ts";
import { gridActions } from "../controls/grid/palette-actions.ts";
import { openFlow } from "../state/flows/opening.ts";
import { activeDocument, hasFlow, useTabs } from "../state/flows/tabs.ts";
import { FlowIcon } from "../controls/basics/flow-icon.tsx";
import { currentProject, refreshProject } from "../state/project/project.ts";
import { Icon } from "../controls/basics/index.ts";
import {
  bottomTabs,
  leftPanes,
  showBottomTab,
  showLeftPane,
  toggleEnlarged,
  toggleSide,
  useLayout,
} from "../state/window/layout.ts";
import { setPreferences } from "../state/window/preferences.ts";

function everything(): Choice[] {
  const commands = allCommands()
    .filter((command) => isEnabled(command) && command.id !== "view.search")
    .map((command) => ({
      ...menuItemOf(command),
      icon: <Icon name="chevron-right" />,
      words: [command.menu ?? ""],
      run: () => runCommand(command.id),
    }));
  const flows = (currentProject()?.flows ?? []).map(({ file, path, kind }) => ({
    label: `Open ${flowLabel(file)}`,
    ownName: flowLabel(file),
    words: [path],
    icon: <FlowIcon kind={kind} />,
    run: () => openFlow(file),
  }));
  const adding = activeDocument() ? stepTypeChoices(placingBySelection()) : [];
  return [
    ...commands,
    ...flows,
    ...stepChoices().map((choice) => ({ ...choice, ownName: choice.label, label: `Go to ${choice.label}` })),
    ...adding.map((choice) => ({ ...choice, ownName: choice.label, label: `Add ${choice.label}` })),
    ...gridActions().map(({ icon = "table-2", ...action }) => ({ ...action, icon: <Icon name={icon} /> })),
  ];
}

/** The project is read again meanwhile, as another program may have added a flow. */
const searchEverything = () =>
  Promise.all([pick({ label: "Search commands, flows and steps", items: everything }), refreshProject()]);

function focusSettings(): void {
  flushSync(() => useLayout.setState({ right: true }));
  document.querySelector<HTMLElement>(".pane-right :is(input, select, button)")?.focus();
}

const view = (section: string) => ({ menu: "View", section }) as const;

registerCommands([
  {
    ...view("search"),
    id: "view.search",
    title: "Search or run a command",
    shortcut: ["Mod+K", "Mod+Shift+P"],
    movesFocus: true,
    run: searchEverything,
  },
  ...bottomTabs.map((name, index) => ({
    ...view("results"),
    id: `view.${name}`,
    title: `Show ${name}`,
    shortcut: `Alt+${index + 1}`,
    enabled: hasFlow,
    run: () => showBottomTab(name),
  })),
  ...leftPanes.map((name) => ({ id: `view.${name}`, title: `Show ${name}`, run: () => showLeftPane(name) })),
  {
    ...view("panes"),
    id: "view.left",
    title: "Show or hide the left pane",
    shortcut: "Mod+B",
    run: () => toggleSide("left"),
  },
  {
    ...view("panes"),
    id: "view.bottom",
    title: "Show or hide the bottom panel",
    shortcut: "Mod+J",
    enabled: hasFlow,
    run: () => toggleSide("bottom"),
  },
  {
    ...view("panes"),
    id: "view.enlarge-bottom",
    title: "Enlarge or restore the bottom panel",
    shortcut: "Alt+J",
    enabled: hasFlow,
    run: toggleEnlarged,
  },
  {
    ...view("panes"),
    id: "view.right",
    title: "Show or hide the settings",
    enabled: hasFlow,
    run: () => toggleSide("right"),
  },
  {
    id: "view.focus-canvas",
    title: "Go to the canvas",
    shortcut: "Alt+C",
    enabled: hasFlow,
    movesFocus: true,
    run: focusCanvas,
  },
  {
    id: "view.focus-settings",
    title: "Go to the settings",
    shortcut: "Alt+S",
    enabled: hasFlow,
    movesFocus: true,
    run: focusSettings,
  },
  { ...view("theme"), id: "view.light", title: "Light theme", run: () => setPreferences({ theme: "light" }) },
  { ...view("theme"), id: "view.dark", title: "Dark theme", run: () => setPreferences({ theme: "dark" }) },
  {
    ...view("theme"),
    id: "view.system-theme",
    title: "The system's theme",
    run: () => setPreferences({ theme: undefined }),
  },
  { id: "help.welcome", title: "Welcome page", menu: "Help", run: () => useTabs.setState({ activeId: undefined }) },
]);
