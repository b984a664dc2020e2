// Builds into dist/: node scripts/build.mjs [engine] [types] [window]. With no names it builds all.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build, normalizePath } from "vite";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/**
 * What every run loads is bundled, since one file loads several times faster than many small ones. Such packages are
 * dev dependencies, except these, which the library's types refer to.
 */
const bundled = ["birpc", "zod"];
const installed = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies });
const external = ["electron", ...installed.filter((name) => !bundled.includes(name))];

const entries = {
  cli: "cli/main.ts",
  index: "engine/index.ts",
  worker: "engine/app/threads/step-worker.ts",
  "child-worker": "engine/app/threads/child-worker.ts",
  "run-thread": "engine/app/threads/run-thread.ts",
  "script-thread": "engine/app/threads/script-worker.ts",
  "run-process": "engine/app/host/run-process.ts",
  electron: "electron/main.ts",
};

/**
 * What these files import, directly or not, is one chunk each. Left alone it would be a hundred, and loading those takes
 * longer than a small run. The first is all that the main thread of `samovar run` needs before it starts the run's.
 * A file goes to the first chunk that needs it, so each imports only those before it.
 */
const chunkRoots = {
  executor: [
    "engine/app/runs/thread-executor.ts",
    "engine/base/secrets.ts",
    "engine/base/logger.ts",
    "engine/storage/logging/log-file.ts",
    "engine/data/memory.ts",
  ],
  engine: [
    "engine/app/runs/run-service.ts",
    "engine/kettle/set-up.ts",
    "engine/library/built-ins.ts",
    "engine/runtime/transformations/flow-run.ts",
    "engine/sdk/step.ts",
    "engine/sdk/field-settings.ts",
    "engine/sdk/references.ts",
    "engine/data/grow.ts",
    "engine/data/java-text.ts",
    "engine/connectors/files/encoding.ts",
    "engine/connectors/formats/records/record.ts",
    "engine/connectors/formats/text/encode-lines.ts",
    "engine/connectors/databases/drivers/sql-text.ts",
  ],
  "text-files": ["engine/library/steps/input/text-file-input.ts", "engine/library/steps/output/text-file-output.ts"],
  dialects: ["engine/connectors/databases/kinds/index.ts"],
  aggregates: ["engine/compute/rows/aggregates/functions.ts"],
  scripts: ["engine/compute/script/program.ts", "engine/compute/script/values.ts"],
};

/** zod is left to the bundler, which keeps its translations and all else that only plugins can reach out of a run. */
function importedBy(files, graph) {
  const found = new Set(files.map((file) => normalizePath(join(root, file))));
  const missing = [...found].find((id) => !graph.getModuleInfo(id));
  if (missing) throw new Error(`chunkRoots names ${missing}, which is not part of the build`);
  for (const id of found) {
    for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) {
      if (!imported.includes("/node_modules/zod/")) found.add(imported);
    }
  }
  return found;
}

const chunkGroups = () =>
  Object.entries(chunkRoots).map(([name, files]) => {
    let members;
    return { debugName: name, name: (id, graph) => ((members ??= importedBy(files, graph)).has(id) ? name : null) };
  });

function buildForNode(input, output, license) {
  return build({
    root,
    configFile: false,
    logLevel: "warn",
    publicDir: false,
    ssr: { noExternal: true, external },
    build: {
      ssr: true,
      target: "node20",
      emptyOutDir: false,
      license,
      rolldownOptions: {
        input,
        output: {
          ...output,
          // V8 folds a module's constants into hot loops only while they stay `const`.
          topLevelVar: false,
          // One character beyond ASCII makes a whole chunk take two bytes for each, and slower to decode and parse.
          charset: "ascii",
          comments: { legal: true, annotation: false, jsdoc: false },
        },
        optimization: { inlineConst: { mode: "all", pass: 3 } },
      },
    },
  });
}

export async function buildEngine() {
  const dist = join(root, "dist");
  for (const old of existsSync(dist) ? readdirSync(dist) : []) {
    if (old !== "window" && old !== "types") rmSync(join(dist, old), { recursive: true });
  }
  await buildForNode(
    entries,
    {
      entryFileNames: "[name].js",
      chunkFileNames: "chunks/[name]-[hash].js",
      codeSplitting: { groups: chunkGroups(), includeDependenciesRecursively: false },
    },
    { fileName: "THIRD-PARTY-LICENSES.md" },
  );
  // A sandboxed preload script must be CommonJS.
  await buildForNode({ preload: "electron/preload.ts" }, { format: "cjs", entryFileNames: "[name].cjs" });
}

function buildTypes() {
  rmSync(join(root, "dist", "types"), { recursive: true, force: true });
  const compiler = join(root, "node_modules", "typescript", "bin", "tsc");
  execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json"], { cwd: root, stdio: "inherit" });
}

export async function buildWindow() {
  const options = { configFile: join(root, "renderer", "vite.config.mjs"), logLevel: "warn" };
  await build(options);
  await build({ ...options, mode: "board" });
}

const parts = { engine: buildEngine, types: buildTypes, window: buildWindow };

export async function buildAll(names = Object.keys(parts)) {
  for (const name of names) await parts[name]();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildAll(process.argv[2] && process.argv.slice(2));
