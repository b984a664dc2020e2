import { spawn } from "node:child_process";
import { packageFolder } from "../engine/base/built-file.ts";
import { inheritedEnvironment } from "../engine/connectors/programs/inherited-environment.ts";
import { OPENED } from "../shared/desktop.ts";
import { electronProgram } from "./electron-program.ts";

const SHOWN_CHARACTERS = 200;

/** Runs the desktop application until it ends, and gives its exit status. It throws if no window could be opened. */
export async function runDesktop(words: string[]): Promise<number> {
  if (process.platform === "linux" && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    throw new Error("there is no display");
  }
  const [program, ...leading] = process.versions.electron
    ? [process.execPath]
    : [await electronProgram(), packageFolder()];
  const child = spawn(program, [...leading, ...words], {
    env: inheritedEnvironment(),
    stdio: ["ignore", "pipe", "pipe"],
  });
  let opened = false;
  let complaints = "";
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
