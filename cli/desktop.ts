import { spawn, spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { packageFolder } from "../engine/base/built-file.ts";
import { inheritedEnvironment } from "../engine/connectors/programs/inherited-environment.ts";
import { OPENED } from "../shared/desktop.ts";

const DOWNLOAD_MILLISECONDS = 180_000;
const SHOWN_CHARACTERS = 200;

/** Electron's program is downloaded on first use, unless ELECTRON_OVERRIDE_DIST_PATH names a copy. */
function desktopCommand(): string[] {
  if (process.versions.electron) return [process.execPath];
  const require = createRequire(import.meta.url);
  if (!process.env.ELECTRON_OVERRIDE_DIST_PATH) {
    const options = { stdio: "ignore", timeout: DOWNLOAD_MILLISECONDS } as const;
    const { status } = spawnSync(process.execPath, [require.resolve("electron/install.js")], options);
    if (status !== 0) throw new Error("it could not be downloaded");
  }
  return [require("electron") as string, packageFolder()];
}

/** Runs the desktop application until it ends, and gives its exit status. It throws if no window could be opened. */
export async function runDesktop(words: string[]): Promise<number> {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error("there is no display");
  }
  const [program, ...leading] = desktopCommand();
  const child = spawn(program, [...leading, ...words], {
    env: inheritedEnvironment(),
    stdio: ["ignore", "pipe", "pipe"],
  });
  let [opened, complaints] = [false, ""];
  child.stdout.on("data", (text) => (opened ||= String(text).includes(OPENED)));
  child.stderr.on("data", (text) => (opened ? process.stderr.write(text) : (complaints += text)));
  return new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status, signal) => {
      if (opened || status === 0) return resolve(status ?? 1);
      const last = complaints.trim().split("\n").at(-1)!.slice(0, SHOWN_CHARACTERS);
      reject(new Error(last || `it ended with ${signal ?? `status ${status}`}`));
    });
  });
}
