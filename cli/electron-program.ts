// Finds Electron's program, which its package downloads on first use.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

const DOWNLOAD_MILLISECONDS = 15 * 60_000;
const PROGRESS_MILLISECONDS = 15_000;

const programs: Record<string, string> = { darwin: "Electron.app/Contents/MacOS/Electron", win32: "electron.exe" };

/** In a copy of Electron, named by its folder or by the application or program itself. */
export function programIn(copy: string, platform: string = process.platform): string {
  const path = resolve(copy);
  if (platform === "darwin" && path.endsWith(".app")) return join(path, "Contents/MacOS/Electron");
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? path : join(path, programs[platform] ?? "electron");
}

/** Electron's installer uses a proxy only when told to, and knows nothing of the one that npm was given. */
export function downloadEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const proxy =
    env.https_proxy ||
    env.HTTPS_PROXY ||
    env.npm_config_https_proxy ||
    env.http_proxy ||
    env.HTTP_PROXY ||
    env.npm_config_proxy;
  const exceptions = env.no_proxy || env.NO_PROXY || env.npm_config_noproxy;
  return {
    NODE_USE_SYSTEM_CA: "1",
    ...env,
    ...(proxy && { ELECTRON_GET_USE_PROXY: "1", https_proxy: proxy }),
    ...(proxy && exceptions && { no_proxy: exceptions }),
  };
}

export async function download(installer: string, say = console.error): Promise<void> {
  const child = spawn(process.execPath, [installer], {
    env: downloadEnvironment(process.env),
    stdio: ["ignore", "ignore", "pipe"],
    timeout: DOWNLOAD_MILLISECONDS,
  });
  say("Downloading Electron, which is needed only once. To use your browser instead, run: samovar ui");
  const start = Date.now();
  const progress = setInterval(
    () => say(`Still downloading after ${Math.round((Date.now() - start) / 1000)} s`),
    PROGRESS_MILLISECONDS,
  );
  let complaints = "";
  child.stderr.on("data", (text) => (complaints += text));
  const [status] = await once(child, "close").finally(() => clearInterval(progress));
  if (status === 0) return;
  const cause = status === null ? "it took too long" : /^\w*Error\b.*?: (.+)/m.exec(complaints)?.[1];
  throw new Error(`it could not be downloaded${cause ? `: ${cause}` : ""}`);
}

export async function electronProgram(): Promise<string> {
  const copy = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  if (copy) {
    if (existsSync(programIn(copy))) return programIn(copy);
    throw new Error(`ELECTRON_OVERRIDE_DIST_PATH leads to ${programIn(copy)}, which is not there`);
  }
  const installer = createRequire(import.meta.url).resolve("electron/install.js");
  const folder = dirname(installer);
  // The installer writes this file last.
  if (!existsSync(join(folder, "path.txt")) || !existsSync(programIn(join(folder, "dist")))) await download(installer);
  return programIn(join(folder, "dist"));
}
