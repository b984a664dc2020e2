import type { ChildProcess } from "node:child_process";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, messageOf } from "../../base/errors.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { inheritedEnvironment } from "./inherited-environment.ts";
import { lineageVariable } from "../../sdk/environment/run-scope.ts";

export const isWindows = process.platform === "win32";

const GRACE_MILLISECONDS = 2000;
/** What a program leaves running in the background may keep its output open for ever. */
const DRAIN_MILLISECONDS = 500;
const MOST_KEPT_CHARACTERS = 2 ** 26;
const LONGEST_LINE = 2 ** 16;
/** Windows' limit for one variable, and under Linux's. */
const LONGEST_VARIABLE = 32_000;

export interface Command {
  program: string;
  /** Each reaches the program as one argument, whatever it holds. No shell reads them. */
  arguments: string[];
  folder: string;
  /** Added to this process's environment. */
  variables?: Record<string, string>;
  signal: AbortSignal;
  /** Gets the output line by line, in place of the result. */
  onLine?(line: string, stream: "output" | "errors"): void;
}

export interface Ended {
  exitStatus: number;
  output: string;
  errors: string;
}

/** The name under which a program finds a variable: `Internal.Job.Name` is `Internal_Job_Name`. */
export const exportedName = (name: string) => name.replace(/\W/g, "_");

/** A flow's variables, for a program's environment. */
export function exportedVariables({ data, run }: Environment): Record<string, string> {
  const fit = [...data.variables].filter(
    ([, { value, source }]) => source !== "argument" && value.length < LONGEST_VARIABLE && !value.includes("\0"),
  );
  const renamed = fit.filter(([name]) => name !== exportedName(name));
  const exported = Object.fromEntries(
    [...renamed, ...fit.filter((each) => !renamed.includes(each))].map(([name, { value }]) => [
      exportedName(name),
      value,
    ]),
  );
  return { ...exported, ...lineageVariable(run) };
}

/** Ends a program with all that it started. */
async function endTree({ pid }: ChildProcess, exited: Promise<unknown>): Promise<void> {
  if (pid === undefined) return;
  if (isWindows) return void execFile("taskkill", ["/pid", String(pid), "/t", "/f"], () => {});
  try {
    process.kill(-pid, "SIGTERM");
    await Promise.race([exited, sleep(GRACE_MILLISECONDS, undefined, { ref: false })]);
    process.kill(-pid, "SIGKILL");
  } catch {
    // None of them is left.
  }
}

/** Runs a program to its end. It throws if the program cannot start, or is ended, but not for its exit status. */
export async function runProcess({ program, folder, variables, signal, onLine, ...command }: Command): Promise<Ended> {
  const { default: spawn } = await import("cross-spawn");
  signal.throwIfAborted();
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder} to run in`);
  const child = spawn(program, command.arguments, {
    cwd: folder,
    env: { ...inheritedEnvironment(), ...variables },
    stdio: ["ignore", "pipe", "pipe"],
    detached: !isWindows,
    windowsHide: true,
  });
  const exited = once(child, "exit") as Promise<[number | null, string | null]>;
  const closed = once(child, "close").catch(() => {});
  const end = () => void endTree(child, exited);
  const texts = { output: "", errors: "" };
  let overflowed = false;
  function listen(stream: Readable, name: keyof typeof texts): void {
    stream.setEncoding("utf8").on("data", (text: string) => {
      if (overflowed) return;
      texts[name] += text;
      if ((overflowed = texts[name].length > MOST_KEPT_CHARACTERS)) end();
      if (!onLine) return;
      const lines = texts[name].split(/\r?\n/);
      texts[name] = lines.at(-1)!.length > LONGEST_LINE ? "" : lines.pop()!;
      for (const line of lines) onLine(line, name);
    });
  }
  listen(child.stdout!, "output");
  listen(child.stderr!, "errors");
  signal.addEventListener("abort", end);
  try {
    const [exitStatus, killedBy] = await exited.catch((error: unknown) => {
      const cause = errorCode(error) === "ENOENT" ? `There is no program ${program}` : `Cannot run ${messageOf(error)}`;
      throw new Error(cause, { cause: error });
    });
    await Promise.race([closed, sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
    for (const name of ["output", "errors"] as const) if (texts[name]) onLine?.(texts[name], name);
    signal.throwIfAborted();
    if (overflowed) throw new Error(`${program} wrote more than ${MOST_KEPT_CHARACTERS / 2 ** 20} MB`);
    if (exitStatus === null) throw new Error(`${program} was ended by ${killedBy}`);
    return { exitStatus, ...texts };
  } finally {
    signal.removeEventListener("abort", end);
    child.stdout!.destroy();
    child.stderr!.destroy();
  }
}
