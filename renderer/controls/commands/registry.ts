import type { MenuName } from "../../../shared/desktop.ts";
import { menuNames } from "../../../shared/desktop.ts";
import type { MenuItem } from "../basics/menu.tsx";
import { toastError } from "../basics/toast.tsx";
import { shortcutLabel } from "./keys.ts";
import { pendingEdits } from "./pending-edits.ts";

/** What was right-clicked. It is selected before its menu opens, so commands act on the selection. */
export type ContextTarget = "step" | "hop" | "note" | "canvas";

export interface Command {
  id: string;
  title: string;
  /** As in `Mod+Shift+S` or `F9`, where Mod is Command on macOS and Control elsewhere. Menus show the first. */
  shortcut?: string | string[];
  /**
   * Where the shortcut works, if not everywhere: outside text boxes, or only while the canvas has the focus.
   * A `system` shortcut is only shown: the browser acts on it, as it does for the clipboard.
   */
  scope?: "outside-text" | "canvas" | "system";
  menu?: MenuName;
  /** The context menus that offer it while it is enabled. */
  context?: ContextTarget[];
  /** Menus keep the commands of a section together. */
  section?: string;
  /** The next keys are meant for where it puts the focus, so it does not wait for edits that are under way. */
  movesFocus?: boolean;
  enabled?(): boolean;
  run(): unknown;
}

const commands = new Map<string, Command>();

export function registerCommands(added: Command[]): void {
  for (const command of added) commands.set(command.id, command);
}

export const allCommands = () => [...commands.values()];

export const isEnabled = (command: Command) => command.enabled?.() ?? true;

export const shortcutsOf = (command: Command) => [command.shortcut ?? []].flat();

/** What is typed before the focus has moved, as while a dialog loads, must not go into the box that it is leaving. */
function refuseTypingWhile(move: () => Promise<unknown>): void {
  const box = document.activeElement;
  const refusing = new AbortController();
  const { signal } = refusing;
  box?.addEventListener("beforeinput", (event) => event.target === box && event.preventDefault(), { signal });
  box?.addEventListener("blur", () => refusing.abort(), { signal });
  void move().then(() => refusing.abort());
}

/** Does nothing while the command is disabled. It waits for edits that are under way. A failure is shown to the user. */
export function runCommand(id: string): void {
  const command = commands.get(id);
  if (!command) return;
  const edits = !command.movesFocus && pendingEdits();
  if (edits) return void edits.then(() => runCommand(id));
  if (!isEnabled(command)) return;
  const run = () => (async () => command.run())().catch(toastError);
  if (command.movesFocus) refuseTypingWhile(run);
  else void run();
}

function inSections(chosen: Command[]): Command[] {
  const sections = [...new Set(chosen.map(({ section }) => section))];
  return sections.flatMap((section) => chosen.filter((command) => command.section === section));
}

export const menuItemOf = (command: Command): MenuItem => ({
  label: command.title,
  hint: shortcutsOf(command).map(shortcutLabel)[0],
  section: command.section,
  disabled: !isEnabled(command),
  run: () => runCommand(command.id),
});

/** What is wanted most comes first, and what destroys comes last. */
const contextRank = ({ section }: Command) => (section === "settings" ? -1 : Number(section === "delete"));

export const contextItems = (target: ContextTarget) =>
  inSections(allCommands().filter((command) => command.context?.includes(target) && isEnabled(command)))
    .sort((one, other) => contextRank(one) - contextRank(other))
    .map(menuItemOf);

/** Those of the menu bar, in their order. */
export const menuCommands = () =>
  menuNames.flatMap((name) => inSections(allCommands().filter(({ menu }) => menu === name)));

export const menuBarItems = (): MenuItem[] =>
  menuNames.map((name) => ({
    label: name,
    items: menuCommands()
      .filter(({ menu }) => menu === name)
      .map(menuItemOf),
  }));

/** The commands that start something new: a flow of any kind, or a project. */
export const newItems = () =>
  menuCommands()
    .filter(({ menu, section }) => menu === "File" && section === "new")
    .map(menuItemOf);
