// Installs Samovar in scratch folders, each way that a user can, and tries every install.
//   node scripts/packages/check.mjs [tarball] [global] [git] [application]      With no names it checks all.
// `git` installs the last commit. `application` packs the desktop application around a stand-in for Electron.
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../install.mjs";
import { packApplication } from "./stand-in.mjs";
import { run, tryCommand, tryDependencies, tryDesigner, tryLibrary, tryServer } from "./trials.mjs";

// With a space, as in "Program Files". node-gyp cannot compile in such a folder, so only the application goes there.
const APPLICATION_FOLDER = "packed application";

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "samovar-packages-")));
process.env.SAMOVAR_HOME = join(scratch, "home");

const npm = (words, cwd) => run("npm", [...words, "--no-audit", "--no-fund", "--loglevel=error"], { cwd });

function tarball() {
  const find = () => readdirSync(scratch).find((name) => name.endsWith(".tgz"));
  if (!find()) npm(["pack", "--pack-destination", scratch], root);
  return join(scratch, find());
}

function installInto(folder, source) {
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  npm(["install", source], folder);
  const modules = join(folder, "node_modules");
  return { command: join(modules, ".bin", "samovar"), installed: join(modules, "samovar"), importer: folder };
}

const ways = {
  tarball: (folder) => installInto(folder, tarball()),
  git: (folder) => installInto(folder, `git+${pathToFileURL(root).href}`),
  global(folder) {
    npm(["install", "--global", "--prefix", folder, tarball()], folder);
    const installed = join(npm(["root", "--global", "--prefix", folder], folder).trim(), "samovar");
    return { command: join(folder, process.platform === "win32" ? "" : "bin", "samovar"), installed };
  },
  application: (folder) => packApplication(join(folder, APPLICATION_FOLDER)),
};

const asked = process.argv.slice(2);
for (const way of asked.length > 0 ? asked : Object.keys(ways)) {
  if (!ways[way]) throw new Error(`Choose among ${Object.keys(ways).join(", ")}`);
  const folder = join(scratch, way);
  mkdirSync(folder);
  console.log(`${way}: installing in ${folder}`);
  const install = { ...ways[way](folder), project: join(folder, "project") };
  for (const trial of [
    tryCommand,
    tryDependencies,
    tryDesigner,
    tryServer,
    ...(install.importer ? [tryLibrary] : []),
  ]) {
    await trial(install);
    console.log(`${way}: ${trial.name} passed`);
  }
}
// After a failure the folder stays, to be looked into.
rmSync(scratch, { recursive: true });
