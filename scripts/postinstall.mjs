// On Node 20, SQLite comes from an older better-sqlite3, which has to be built for the runtime.
import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { isGitClone } from "./install.mjs";

const require = createRequire(import.meta.url);

/** npm leaves an optional package out when its own build fails. */
function olderFolder() {
  try {
    return dirname(require.resolve("better-sqlite3-node20/package.json"));
  } catch {
    return undefined;
  }
}

const works = (folder) =>
  spawnSync(process.execPath, ["-e", "new (require(process.argv[1]))(':memory:')", folder]).status === 0;

/** Downloads or compiles the module. What the tools print goes to a file, which is named if they fail. */
function build(folder) {
  console.error("Preparing SQLite for Node 20, which can take two minutes. Node 22 and later need no such step.");
  const log = join(folder, "build.log");
  const output = openSync(log, "w");
  const env = { JOBS: "max", ...process.env };
  spawnSync("npm run install", { cwd: folder, env, shell: true, stdio: ["ignore", output, output] });
  closeSync(output);
  if (!works(folder)) fail(` The details are in ${log}`);
}

function fail(details = "") {
  const advice = "Use Node 22 or later, or install Python and a C++ compiler.";
  console.error(`SQLite for Node 20 could be neither downloaded nor compiled. ${advice}${details}`);
  process.exitCode = 1;
}

if (Number(process.versions.napi) < 10 && !isGitClone) {
  const folder = olderFolder();
  if (!folder) fail();
  else if (!works(folder)) build(folder);
}
