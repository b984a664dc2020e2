import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Command, Ended } from "./process.ts";
import { exportedName, isWindows, runProcess } from "./process.ts";

const REFERENCE = /\$\{([\p{L}\p{N}_.-]+)\}/gu;
const SHELL_PART = /\\[^]|(?<=^|\s)#.*|"(?:\\[^]|[^"\\])*"|'[^']*'|[^\\#"']+|[^]/g;

/**
 * Makes each `${NAME}` of a known variable read the environment, in any quotes or none, and as one word. Its value never
 * becomes part of the script.
 */
function readingEnvironment(script: string, variables: Record<string, string>, shell: "sh" | "cmd"): string {
  const bind = (text: string, spell: (name: string) => string) =>
    text.replace(REFERENCE, (whole, name: string) =>
      Object.hasOwn(variables, exportedName(name)) ? spell(exportedName(name)) : whole,
    );
  if (shell === "cmd") return bind(script, (name) => `!${name}!`);
  // Quotes mean nothing in a here-document, which runs from its opening line to its closing word.
  const hereDocument = /(<<-?[ \t]*["']?([a-z_]\w*)\b.*\n)([^]*?^\s*\2$)/gim;
  const plain = (text: string) => bind(text, (name) => `\${${name}}`);
  const code = (text: string) =>
    text.replace(SHELL_PART, (part) => {
      if (part.startsWith("'")) return bind(part, (name) => `'"\${${name}}"'`);
      return part.startsWith('"') ? plain(part) : bind(part, (name) => `"\${${name}}"`);
    });
  let [at, result] = [0, ""];
  for (const { 0: whole, 1: opening, 3: body, index } of script.matchAll(hereDocument)) {
    result += code(script.slice(at, index) + opening) + plain(body);
    at = index + whole.length;
  }
  return result + code(script.slice(at));
}

/** Runs a script with the program that its `#!` line names, or else with the system's shell. */
export async function runScript(script: string, command: Omit<Command, "program">): Promise<Ended> {
  const text = script.replaceAll("\r\n", "\n");
  const interpreter = /^#!\s*(\S.*)/.exec(text)?.[1].trim().split(/\s+/);
  const isBatch = isWindows && !interpreter;
  const isShell = interpreter?.some((word) => /(^|\/)(ba|da|k|z)?sh$/.test(word)) ?? true;
  const bound = isShell ? readingEnvironment(text, command.variables ?? {}, isBatch ? "cmd" : "sh") : text;
  const folder = mkdtempSync(join(tmpdir(), "samovar-script-"));
  const file = join(folder, isBatch ? "script.cmd" : "script");
  try {
    const opening = `@echo off\n${bound === text ? "" : "setlocal EnableDelayedExpansion\n"}`;
    writeFileSync(file, isBatch ? (opening + bound).replaceAll("\n", "\r\n") : bound);
    const [program, ...leading] = isWindows ? [file] : [...(interpreter ?? ["/bin/sh"]), file];
    return await runProcess({ ...command, program, arguments: [...leading, ...command.arguments] });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
