// Installs and builds what is missing, then opens the designer: in Electron, or failing that in a browser.
import { readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ensureInstalled, root } from "./install.mjs";

const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function newestIn(...folders) {
  const paths = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true }).map((name) => join(folder, name)),
  );
  return Math.max(...[...paths, ...folders, "package.json"].map(changedAt));
}

async function buildWhatChanged() {
  const { buildEngine, buildWindow } = await import("./build.mjs");
  if (changedAt("dist/preload.cjs") < newestIn("shared", "engine", "cli", "electron")) await buildEngine();
  if (changedAt("dist/window/index.html") < newestIn("shared", "renderer", "docs")) await buildWindow();
}

ensureInstalled();
await buildWhatChanged();
// npm runs scripts in the checkout, and says here where the user was.
process.chdir(resolve(process.env.INIT_CWD ?? "."));
process.argv.splice(2, 0, "open");
await import("../bin/samovar.js");
