import type { PickOptions } from "./api/workspace.ts";

/** The line that the desktop application prints once its window works. `samovar open` waits for it. */
export const OPENED = "Samovar is open.";

export const menuNames = ["File", "Edit", "View", "Flow", "Run", "Help"] as const;

export type MenuName = (typeof menuNames)[number];

export interface MenuCommand {
  id: string;
  title: string;
  menu: MenuName;
  /** Neighbours of different sections have a line between them. */
  section?: string;
  /** As in `Mod+Shift+S`, where Mod is Command on macOS and Control elsewhere. */
  shortcut?: string;
  enabled: boolean;
}

/** What Electron's preload script adds to the window. A browser has none of it. */
export interface Desktop {
  /** The connection to the host. Messages are the same text as over a WebSocket. */
  send(text: string): void;
  onMessage(receive: (text: string) => void): void;
  pickPath(options: PickOptions): Promise<string | undefined>;
  /** Takes a dropped `File`. Empty if it is not on disk. */
  pathOf(file: object): string;
  setMenu(commands: MenuCommand[]): void;
  setTheme(theme: "light" | "dark" | "system"): void;
  onCommand(run: (id: string) => void): void;
  onOpen(open: (path: string) => void): void;
  /** The user wants to close the window. It stays until `close` is called. */
  onClosing(ask: () => void): void;
  close(): void;
}
