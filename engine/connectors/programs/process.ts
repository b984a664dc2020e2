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
import { isPasswordName } from "../../base/credentials.ts";
import { keepRecentSecret } from "../../base/secrets.ts";

export const isWindows = process.platform === "win32";

const GRACE_MILLISECONDS = 2000;
/** What a program leaves running in the background may keep its output open for ever. */
const DRAIN_MILLISECONDS = 500;
const MOST_KEPT_BYTES = 2 ** 26;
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
  onStart?(pid: number): void;
  /** Gets the output line by line, in place of the result. */
  onLine?(line: string, stream: "output" | "errors"): void;
}

export interface Ended {
  exitStatus: number;
  output: Buffer;
  errors: Buffer;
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

/** Keeps what a program prints. The function that it returns gives that. */
function readBytes(stream: Readable, onOverflow: () => void): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size > MOST_KEPT_BYTES) return;
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_KEPT_BYTES) onOverflow();
  });
  return () => Buffer.concat(chunks);
}

/** Hands on what a program prints, and keeps none. The function that it returns hands on an unfinished last line. */
function readLines(stream: Readable, onLine: (line: string) => void): () => Buffer {
  let rest = "";
  stream.setEncoding("utf8").on("data", (text: string) => {
    const lines = (rest + text).split(/\r?\n/);
    rest = lines.at(-1)!.length > LONGEST_LINE ? "" : lines.pop()!;
    for (const line of lines) onLine(line);
  });
  return () => {
    if (rest) onLine(rest);
    return Buffer.alloc(0);
  };
}

/** A program may print any password that it is given, and one from a row's field is known only now. */
function hideCredentials(words: string[], env: NodeJS.ProcessEnv): void {
  for (const [name, value = ""] of Object.entries(env)) if (isPasswordName(name)) keepRecentSecret(value);
  for (const [index, word] of words.entries()) {
    const [, flag = "", value = words[index + 1] ?? ""] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (isPasswordName(flag) && !value.startsWith("-")) keepRecentSecret(value);
  }
}

/** Runs a program to its end. It throws if the program cannot start, or is ended, but not for its exit status. */
export async function runProcess({ program, folder, variables, signal, onLine, ...command }: Command): Promise<Ended> {
  const { default: spawn } = await import("cross-spawn");
  signal.throwIfAborted();
  if (!existsSync(folder)) throw new Error(`There is no folder ${folder} to run in`);
  const env = inheritedEnvironment(variables);
  hideCredentials(command.arguments, env);
  const child = spawn(program, command.arguments, {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    detached: !isWindows,
    windowsHide: true,
  });
  if (child.pid !== undefined) command.onStart?.(child.pid);
  const exited = once(child, "exit") as Promise<[number | null, string | null]>;
  const closed = once(child, "close").catch(() => {});
  const end = () => void endTree(child, exited);
  let overflowed = false;
  function overflow(): void {
    overflowed = true;
    end();
  }
  const [takeOutput, takeErrors] = (["output", "errors"] as const).map((name) => {
    const stream = name === "output" ? child.stdout! : child.stderr!;
    return onLine ? readLines(stream, (line) => onLine(line, name)) : readBytes(stream, overflow);
  });
  signal.addEventListener("abort", end);
  try {
    const [exitStatus, killedBy] = await exited.catch((error: unknown) => {
      const cause = errorCode(error) === "ENOENT" ? `There is no program ${program}` : `Cannot run ${messageOf(error)}`;
      throw new Error(cause, { cause: error });
    });
    await Promise.race([closed, sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
    const output = takeOutput();
    const errors = takeErrors();
    signal.throwIfAborted();
    if (overflowed) throw new Error(`${program} wrote more than ${MOST_KEPT_BYTES / 2 ** 20} MB`);
    if (exitStatus === null) throw new Error(`${program} was ended by ${killedBy}`);
    return { exitStatus, output, errors };
  } finally {
    signal.removeEventListener("abort", end);
    child.stdout!.destroy();
    child.stderr!.destroy();
  }
}
