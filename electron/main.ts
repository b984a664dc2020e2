import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { app, dialog, protocol } from "electron";
import { messageOf } from "../engine/base/errors.ts";
import { homeFolder } from "../engine/base/home.ts";
import { exampleProject } from "../engine/app/host/example.ts";
import { createHost } from "../engine/app/host/host.ts";
import { windowFile } from "../engine/app/host/window-files.ts";
import { OPENED } from "../shared/desktop.ts";
import { pathAmong } from "./arguments.ts";
import { openWindow, SCHEME } from "./window.ts";

const given = pathAmong(process.argv, process.defaultApp);
let asked = given && resolve(given);
let show = (path: string | undefined) => void (asked = path ?? asked);

function start(): void {
  protocol.handle(SCHEME, async ({ url }) => {
    const file = await windowFile(new URL(url).pathname.slice(1));
    return file
      ? new Response(new Uint8Array(file.body), { headers: file.headers })
      : new Response(null, { status: 404 });
  });
  const host = createHost();
  // Unlike `window-all-closed`, this also comes when the user quits from the menu.
  app.once("will-quit", (event) => {
    event.preventDefault();
    void host.close().finally(() => app.exit());
  });
  const window = openWindow(host, app.commandLine.hasSwitch("no-project") ? undefined : asked || exampleProject());
  show = (path) => void window.show(path);
  void window.ready.then(() => console.log(OPENED));
}

const userData = join(homeFolder(), "electron");
mkdirSync(userData, { recursive: true });
app.setPath("userData", userData);
protocol.registerSchemesAsPrivileged([
  { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
]);

if (app.requestSingleInstanceLock({ path: asked })) {
  app.on("second-instance", (_event, _words, _folder, data) => show((data as { path?: string }).path));
  app.on("open-file", (event, path) => {
    event.preventDefault();
    show(path);
  });
  // Electron is not ready until this module has finished, so it must not be awaited here.
  app
    .whenReady()
    .then(start)
    .catch((error) => {
      dialog.showErrorBox("Samovar could not start", messageOf(error));
      app.exit(1);
    });
} else app.quit();
