import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** To install from git, npm first installs a clone of its own, only to pack it. */
export const isGitClone = "_PACOTE_NO_PREPARE_" in process.env;

const manifestOf = (folder) => {
  const file = join(folder, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {};
};

function hasPinnedVersions() {
  const { dependencies, devDependencies } = manifestOf(root);
  return Object.entries({ ...dependencies, ...devDependencies }).every(
    ([name, version]) => manifestOf(join(root, "node_modules", name)).version === version,
  );
}

/** No dependency needs its install script, and several of those scripts would need Python and a compiler. */
function installDependencies() {
  console.error("Installing Samovar's dependencies.");
  const command = "npm ci --ignore-scripts --include=dev --include=optional --global=false --loglevel=error";
  // On Windows npm is a batch file, which only a shell can start.
  const { status } = spawnSync(command, { cwd: root, stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
}

/** Installs whatever is missing. SQLite is checked each time, since its build may have failed or Node been changed. */
export function ensureInstalled() {
  if (!hasPinnedVersions()) installDependencies();
  runScript("scripts/postinstall.mjs");
}

/** Runs one of the checkout's scripts, and ends this process if it fails. */
export function runScript(script, ...flags) {
  const { status } = spawnSync(process.execPath, [join(root, script), ...flags], { cwd: root, stdio: "inherit" });
  if (status !== 0) process.exit(status ?? 1);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) ensureInstalled();
