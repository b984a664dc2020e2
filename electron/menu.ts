import type { MenuItemConstructorOptions as Item } from "electron";
import type { MenuCommand, MenuName } from "../shared/desktop.ts";
import { menuNames } from "../shared/desktop.ts";

/** These make the page's own clipboard events, which text boxes and the canvas both act on. */
const roles: Record<string, Item["role"]> = { "edit.cut": "cut", "edit.copy": "copy", "edit.paste": "paste" };

const line: Item = { type: "separator" };

export function menuTemplate(commands: MenuCommand[], run: (id: string) => void, isMac: boolean): Item[] {
  const itemOf = ({ id, title, shortcut, enabled }: MenuCommand): Item => {
    if (roles[id]) return { role: roles[id] };
    // The page acts on shortcuts. macOS always registers them too, and would take a plain key from text boxes.
    const shown = !isMac || /^(Mod\+|.*\bF\d+$)/.test(shortcut ?? "");
    const accelerator = shown ? shortcut?.replace("Mod", "CommandOrControl") : undefined;
    return { id, label: title, enabled, accelerator, registerAccelerator: false, click: () => run(id) };
  };
  const endings: Partial<Record<MenuName, Item[]>> = {
    File: isMac ? [] : [line, { role: "quit" }],
    View: [line, { role: "togglefullscreen" }],
    Help: [line, { role: "toggleDevTools" }],
  };
  const menus = menuNames.map((name): Item => {
    const items = commands
      .filter(({ menu }) => menu === name)
      .flatMap((command, index, all) =>
        index > 0 && all[index - 1].section !== command.section ? [line, itemOf(command)] : [itemOf(command)],
      );
    return { label: name, submenu: [...items, ...(endings[name] ?? [])] };
  });
  return isMac ? [{ role: "appMenu" }, ...menus.slice(0, -1), { role: "windowMenu" }, ...menus.slice(-1)] : menus;
}
