import type { Desktop, MenuCommand } from "../../shared/desktop.ts";
import { isTextEntry } from "../controls/commands/keys.ts";
import { isEnabled, menuCommands, runCommand, shortcutsOf } from "../controls/commands/registry.ts";
import { useTabs } from "../state/flows/tabs.ts";
import { closeProject, openPath } from "../state/flows/project-actions.ts";
import { useProjectStore } from "../state/project/project.ts";
import { useRuns } from "../state/runs/store.ts";
import { ask, toastError } from "../controls/basics/index.ts";

/** On macOS a text box gets these keys only through the menu. */
const textCommands: Record<string, string> = {
  "edit.undo": "undo",
  "edit.redo": "redo",
  "edit.select-all": "selectAll",
};

function describeMenu(): MenuCommand[] {
  return menuCommands().map((command) => {
    const { id, title, menu, section } = command;
    return {
      id,
      title,
      menu: menu!,
      section,
      shortcut: shortcutsOf(command)[0],
      enabled: Object.hasOwn(textCommands, id) || isEnabled(command),
    };
  });
}

/** The system's menus and buttons do not take the focus, so a name that is being typed would not be seen. */
function confirmTyping(): void {
  const box = document.activeElement;
  if (!(box instanceof HTMLInputElement)) return;
  box.blur();
  box.focus();
}

async function mayQuit(): Promise<boolean> {
  confirmTyping();
  const running = useRuns.getState().live.length > 0;
  const text = "Closing stops it, and what it has not committed is rolled back.";
  return (!running || (await ask("A flow is running", text, ["Stop and close"])) !== undefined) && closeProject();
}

/** Joins the window to Electron's menu and to its closing. */
export function joinDesktop(desktop: Desktop): void {
  let sent = "";
  const sendMenu = () => {
    const menu = describeMenu();
    if (JSON.stringify(menu) !== sent) desktop.setMenu(menu);
    sent = JSON.stringify(menu);
  };
  for (const store of [useTabs, useProjectStore, useRuns]) store.subscribe(sendMenu);
  sendMenu();

  desktop.onCommand((id) => {
    if (Object.hasOwn(textCommands, id) && isTextEntry(document.activeElement)) document.execCommand(textCommands[id]);
    else if (!document.querySelector(".dialog")) {
      confirmTyping();
      runCommand(id);
    }
  });
  desktop.onOpen((path) => void openPath(path).catch(toastError));
  let asking = false;
  desktop.onClosing(() => {
    if (asking) return;
    asking = true;
    void mayQuit()
      .then((may) => may && desktop.close(), toastError)
      .finally(() => (asking = false));
  });
}
