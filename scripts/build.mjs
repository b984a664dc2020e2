// Builds into dist/: node scripts/build.mjs [engine] [types] [window]. With no names it builds all.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "vite";

const root = fileURLToPath(new URL("..", import.meta.url));
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/**
 * What every run loads is bundled, since one file loads several times faster than many small ones. Such packages are
 * dev dependencies, except these, which the library's types refer to.
 */
const bundled = ["zod"];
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
 */
const groups = [
  {
    name: "executor",
    test: /runs[\\/]thread-executor\.ts$|base[\\/](secrets|logger)\.ts$|logging[\\/]log-file\.ts$|data[\\/]memory\.ts$/,
  },
  { name: "engine", test: /runs[\\/]run-service\.ts$/ },
];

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
        // V8 folds a module's constants into hot loops only while they stay `const`.
        output: { ...output, topLevelVar: false },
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
    { entryFileNames: "[name].js", chunkFileNames: "chunks/[name]-[hash].js", codeSplitting: { groups } },
    { fileName: "THIRD-PARTY-LICENSES.md" },
  );
  // A sandboxed preload script must be CommonJS.
  await buildForNode({ preload: "electron/preload.ts" }, { format: "cjs", entryFileNames: "[name].cjs" });
}

export function buildTypes() {
  rmSync(join(root, "dist", "types"), { recursive: true, force: true });
  const compiler = join(root, "node_modules", "typescript", "bin", "tsc");
  execFileSync(process.execPath, [compiler, "-p", "tsconfig.types.json"], { cwd: root, stdio: "inherit" });
}

export async function buildWindow() {
  await build({ configFile: join(root, "renderer", "vite.config.mjs"), logLevel: "warn" });
}

const parts = { engine: buildEngine, types: buildTypes, window: buildWindow };

export async function buildAll(names = Object.keys(parts)) {
  for (const name of names) await parts[name]();
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildAll(process.argv[2] && process.argv.slice(2));
