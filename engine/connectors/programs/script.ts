import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inheritedEnvironment } from "./inherited-environment.ts";
import type { Command, Ended } from "./process.ts";
import { exportedName, runProcess } from "./process.ts";

const REFERENCE = /\$\{([\p{L}\p{N}_.-]+)\}/gu;
const SHELL_PART = /\\[^]|(?<=^|\s)#.*|"(?:\\[^]|[^"\\])*"|'[^']*'|[^\\#"']+|[^]/g;
const BATCH_PART = /"[^"]*"?|\^[^$]|!/g;

/** Replaces each `${NAME}` of a known variable with what `spell` makes of the name that the environment has it under. */
type Bind = (text: string, spell: (name: string) => string) => string;

/** Makes each variable read the environment, in any quotes or none, and as one word. */
function shellScript(script: string, bind: Bind): string {
  // Quotes mean nothing in a here-document, which runs from its opening line to its closing word.
  const hereDocument = /(<<-?[ \t]*["']?([a-z_]\w*)\b.*\n)([^]*?^\s*\2$)/gim;
  const plain = (text: string) => bind(text, (name) => `\${${name}}`);
  const code = (text: string) =>
    text.replace(SHELL_PART, (part) => {
      if (part.startsWith("'")) return bind(part, (name) => `'"\${${name}}"'`);
      return part.startsWith('"') ? plain(part) : bind(part, (name) => `"\${${name}}"`);
    });
  let at = 0;
  let result = "";
  for (const { 0: whole, 1: opening, 3: body, index } of script.matchAll(hereDocument)) {
    result += code(script.slice(at, index) + opening) + plain(body);
    at = index + whole.length;
  }
  return result + code(script.slice(at));
}

/**
 * `!NAME!` is read after a line is parsed, so a value stays text. But turning that on makes cmd swallow the script's own
 * `!`, and each `^` beside one. So those are read from the environment too, unless the script turns it on itself.
 */
function batchScript(script: string, bind: Bind, pass: (value: string) => string): string {
  const delayed = (name: string) => `!${name}!`;
  const kept = (sign: string) => delayed(pass(sign));
  const keepSigns = (line: string) =>
    line.replace(BATCH_PART, (part) => {
      if (part.startsWith('"')) return part.replace(/[!^]/g, kept);
      return /[!^]$/.test(part) ? kept(part.at(-1)!) : part;
    });
  const hasVariables = bind(script, delayed) !== script;
  const keepsSigns = hasVariables && !/^[^\S\n]*@?setlocal\b.*\benabledelayedexpansion/im.test(script);
  const lines = script.split("\n").map((line) => (keepsSigns && /!|\$\{/.test(line) ? keepSigns(line) : line));
  return [
    "@echo off",
    // The file is UTF-8. cmd reads each line, and writes its output, in the code page of the moment.
    String.raw`"%SystemRoot%\System32\chcp.com" 65001 >nul`,
    ...(hasVariables ? ["setlocal EnableDelayedExpansion"] : []),
    ...lines.map((line) => bind(line, delayed)),
  ].join("\r\n");
}

/** The file to run for a script, and the variables that it needs. No value ever becomes part of its text. */
export function prepareScript(
  script: string,
  command: Pick<Command, "arguments" | "variables">,
  system: Pick<NodeJS.Process, "platform" | "env"> = process,
) {
  const text = script.replaceAll("\r\n", "\n");
  const interpreter = /^#!\s*(\S.*)/.exec(text)?.[1].trim().split(/\s+/);
  const isBatch = system.platform === "win32" && !interpreter;
  const given = command.variables ?? {};
  const seen = inheritedEnvironment(given, system);
  const passed = new Map<string, string>();
  function pass(value: string): string {
    if (!passed.has(value)) passed.set(value, `SAMOVAR_VALUE_${passed.size + 1}`);
    return passed.get(value)!;
  }
  const bind: Bind = (part, spell) =>
    part.replace(REFERENCE, (whole, written: string) => {
      if (isBatch && /^[1-9]\d*$/.test(written)) return spell(pass(command.arguments[Number(written) - 1] ?? ""));
      const name = exportedName(written);
      // On Windows another variable may have taken its name.
      if (Object.hasOwn(given, name)) return spell(seen[name] === given[name] ? name : pass(given[name]));
      return isBatch && Object.keys(seen).some((each) => each.toUpperCase() === name.toUpperCase())
        ? spell(name)
        : whole;
    });
  const isShell = interpreter?.some((word) => /(^|\/)(ba|da|k|z)?sh$/.test(word)) ?? true;
  const content = isBatch ? batchScript(text, bind, pass) : isShell ? shellScript(text, bind) : text;
  const variables = { ...given, ...Object.fromEntries([...passed].map(([value, name]) => [name, value])) };
  // On Windows the library that starts programs reads the #! line.
  const runner = system.platform === "win32" ? [] : (interpreter ?? ["/bin/sh"]);
  return { name: isBatch ? "script.cmd" : "script", content, variables, runner };
}

/** Runs a script with the program that its `#!` line names, or else with the system's shell. */
export async function runScript(script: string, command: Omit<Command, "program">): Promise<Ended> {
  const { name, content, variables, runner } = prepareScript(script, command);
  const folder = mkdtempSync(join(tmpdir(), "samovar-script-"));
  try {
    writeFileSync(join(folder, name), content);
    const [program, ...leading] = [...runner, join(folder, name)];
    return await runProcess({ ...command, variables, program, arguments: [...leading, ...command.arguments] });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
