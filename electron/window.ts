import type { IpcMainEvent, IpcMainInvokeEvent, WebContents } from "electron";
import { BrowserWindow, dialog, Menu, nativeTheme } from "electron";
import { builtFile } from "../engine/base/built-file.ts";
import type { Host } from "../engine/app/host/host.ts";
import type { PickOptions } from "../shared/api/workspace.ts";
import type { MenuCommand } from "../shared/desktop.ts";
import { menuTemplate } from "./menu.ts";

export const SCHEME = "samovar";
const PAGE = `${SCHEME}://designer/`;

const isFromDesigner = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent) => senderFrame?.url.startsWith(PAGE);

function listen<Value>(page: WebContents, name: string, listener: (value: Value) => void): void {
  page.ipc.on(name, (event, value: Value) => isFromDesigner(event) && listener(value));
}

async function pickPath(window: BrowserWindow, { title, mode = "open", extensions, start, onlyNames }: PickOptions) {
  const filters = extensions?.length
    ? [
        { name: "Suitable files", extensions },
        { name: "All files", extensions: ["*"] },
      ]
    : [];
  const options = { title, filters, defaultPath: start };
  if (mode === "save") {
    // Windows and macOS always ask before a file is replaced. Linux must be told to.
    const asks = onlyNames ? [] : (["showOverwriteConfirmation"] as const);
    const chosen = await dialog.showSaveDialog(window, { ...options, properties: ["createDirectory", ...asks] });
    return chosen.filePath || undefined;
  }
  const properties = mode === "folder" ? (["openDirectory", "createDirectory"] as const) : (["openFile"] as const);
  return (await dialog.showOpenDialog(window, { ...options, properties: [...properties] })).filePaths[0];
}

/** The page asks about unsaved work. One that cannot answer does not hold the window open: its edits are recovered. */
function askBeforeClosing(window: BrowserWindow): void {
  const { webContents: page } = window;
  let answers = false;
  listen(page, "menu", () => (answers = true));
  listen(page, "close", () => window.destroy());
  window.on("unresponsive", () => (answers = false));
  window.on("responsive", () => (answers = true));
  page.on("render-process-gone", () => {
    // Not from within the event, while the dead process is still being taken down.
    if (answers) setImmediate(() => window.isDestroyed() || page.reload());
    answers = false;
  });
  window.on("close", (event) => {
    if (!answers) return;
    event.preventDefault();
    page.send("closing");
  });
}

export function openWindow(host: Host, path: string | undefined) {
  const window = new BrowserWindow({
    width: 1440,
    height: 900,
    minWidth: 960,
    minHeight: 560,
    backgroundColor: nativeTheme.shouldUseDarkColors ? "#151617" : "#f7f7f5",
    webPreferences: {
      preload: builtFile("preload.cjs"),
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  const { webContents: page } = window;
  page.on("will-frame-navigate", (event) => event.preventDefault());
  page.setWindowOpenHandler(() => ({ action: "deny" }));
  page.session.setPermissionCheckHandler((_, permission) => permission === "clipboard-sanitized-write");
  page.session.setPermissionRequestHandler((_, permission, answer) =>
    answer(permission === "clipboard-sanitized-write"),
  );

  const tell = (name: string, text: string) => window.isDestroyed() || page.isCrashed() || page.send(name, text);
  const detach = host.attach({
    send: (text) => tell("host", text),
    listen: (receive) => listen(page, "host", receive),
  });
  window.on("closed", detach);
  page.ipc.handle("pick-path", (event, options: PickOptions) =>
    isFromDesigner(event) ? pickPath(window, options) : undefined,
  );
  listen(page, "theme", (theme: typeof nativeTheme.themeSource) => (nativeTheme.themeSource = theme));
  const setMenu = (commands: MenuCommand[]) => {
    const template = menuTemplate(commands, (id) => tell("command", id), process.platform === "darwin");
    Menu.setApplicationMenu(Menu.buildFromTemplate(template));
  };
  setMenu([]);
  listen(page, "menu", setMenu);
  askBeforeClosing(window);
  void window.loadURL(`${PAGE}?${new URLSearchParams(path ? { open: path } : {}).toString()}`);

  // The page sends its menu when it has started. What it is told before then is lost.
  const ready = new Promise((resolve) => listen(page, "menu", resolve));
  async function show(asked: string | undefined): Promise<void> {
    await ready;
    if (window.isDestroyed()) return;
    if (asked) tell("open", asked);
    if (window.isMinimized()) window.restore();
    window.focus();
  }
  return { ready, show };
}
