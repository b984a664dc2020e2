import {
  appendFileSync,
  constants,
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  statSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, extname } from "node:path";
import type { LogLine } from "../../../../shared/run.ts";
import { fromJson } from "../../../data/json.ts";
import type { VariableScope } from "../../../sdk/environment/environment.ts";
import { isFolder, makeFolder, statOf } from "../../../base/system/paths.ts";
import type { Kit, Trait } from "../built-in.ts";
import { builtIn, chosen } from "../built-in.ts";
import { charsets } from "../charsets.ts";
import { optionalText } from "../optional-text.ts";
import { formatDate } from "./dates.ts";

const scopes: Record<string, VariableScope> = { s: "root", r: "root", p: "parent", g: "grandparent" };
const levels: Record<string, LogLine["level"]> = {
  e: "error",
  m: "minimal",
  b: "basic",
  l: "detailed",
  d: "debug",
  r: "debug",
};

const ofPath = (
  signature: string,
  help: string,
  run: (path: string, kit: Kit, ...more: unknown[]) => unknown,
  ...traits: Trait[]
) =>
  builtIn(
    signature,
    help,
    signature.replace("path", '"data/a.csv"').replace(/, \w+\?/g, ""),
    (kit, path, ...more) => run(kit.host.path(String(path)), kit, ...more),
    ...traits,
  );

const transfer = (name: string, help: string, move: (from: string, to: string) => void) =>
  ofPath(
    `${name}(path, to, overwrite?)`,
    `${help} A file that is there stays unless overwrite is true.`,
    (path, { host }, to, overwrite) => {
      const target = host.path(String(to));
      if (overwrite || !existsSync(target)) move(path, target);
    },
    "effect",
  );

const logging = (name: string, level: LogLine["level"]) =>
  builtIn(
    `${name}(message)`,
    "Writes a line to the log.",
    `${name}("hello");`,
    ({ host }, ...parts) => host.log(level, parts.map(String).join(" ")),
    "takesNull",
  );

export const surroundingFunctions = [
  builtIn(
    "getVariable(name, otherwise?)",
    "The value of a variable or parameter.",
    'getVariable("NOT_SET", "none") → "none"',
    ({ host, values }, name, otherwise) =>
      host.variable(String(name)) ??
      (values.dialect.textDefaults && otherwise !== undefined ? String(otherwise as string) : (otherwise ?? null)),
  ),
  builtIn(
    "setVariable(name, value, scope?)",
    "Sets a variable here, and as far as the parent (p), grandparent (g) or root job (r).",
    'setVariable("LAST", id, "r");',
    ({ host }, name, value, scope = "r") =>
      host.setVariable(String(name), optionalText(value) ?? "", chosen(scopes, scope)),
    "effect",
    "variable",
  ),
  builtIn(
    "getEnvironmentVar(name)",
    "The value of a variable, or empty text.",
    'getEnvironmentVar("NOT_SET") → ""',
    ({ host }, name) => host.variable(String(name)) ?? "",
  ),
  builtIn(
    "setEnvironmentVar(name, value)",
    "Sets a variable for the whole run.",
    'setEnvironmentVar("LAST", id);',
    ({ host }, name, value) => host.setVariable(String(name), optionalText(value) ?? "", "root"),
    "effect",
    "variable",
  ),
  ...["getTransformationName", "getPipelineName"].map((name) =>
    builtIn(`${name}()`, "The name of the flow.", `${name}()`, ({ names }) => names.flow, "takesNull"),
  ),
  builtIn(
    "writeToLog(level?, message)",
    "Writes a line to the log, as an error (e), or when it is minimal (m), basic (b), detailed (l) or debug (d).",
    'writeToLog("m", "hello");',
    ({ host }, ...given) =>
      host.log(given.length > 1 ? (levels[String(given[0])] ?? "basic") : "basic", String(given.at(-1))),
    "takesNull",
  ),
  logging("println", "basic"),
  logging("print", "basic"),
  logging("Alert", "detailed"),
  builtIn(
    "LoadScriptFromTab(name)",
    "Runs one of the step's other scripts.",
    'LoadScriptFromTab("Library");',
    (kit, name) => kit.runLibrary(String(name)),
  ),
  ofPath(
    "LoadScriptFile(path)",
    "Runs a file of JavaScript.",
    (path, kit) => kit.runText(readFileSync(path, "utf8"), basename(path)),
    "loads",
  ),
  builtIn(
    "fireToDB(connection, sql)",
    "The rows of a query as arrays, or null if there are none. A preview cannot write with it.",
    'fireToDB("db", "SELECT max(id) FROM orders")[0][0]',
    ({ host, values }, connection, sql) => {
      const { fields, rows } = host.query(String(connection), String(sql));
      if (rows.length === 0) return null;
      return rows.map((row) => fields.map((field, at) => values.toScript(fromJson(row[at], field), field.type)));
    },
    "waits",
    "ordered",
    "sql",
  ),
  builtIn(
    "execProcess(command)",
    "Runs a program with no shell, and gives what it printed, less the line breaks. The command is split at spaces, or is an array.",
    'execProcess("git rev-parse HEAD")',
    ({ host }, command) =>
      host
        .execute(Array.isArray(command) ? Array.from(command, String) : String(command).trim().split(/\s+/))
        .replace(/[\r\n]/g, ""),
    "waits",
    "effect",
  ),
  ofPath("fileExists(path)", "Whether a file or folder is there.", existsSync, "ordered"),
  ofPath("isFile(path)", "Whether a file is there.", (path) => statOf(path)?.isFile() ?? false, "ordered"),
  ofPath("isFolder(path)", "Whether a folder is there.", (path) => isFolder(path), "ordered"),
  ofPath("getFileSize(path)", "A file's size in bytes.", (path) => statSync(path).size),
  ofPath("getShortFilename(path)", "A file's name without its folder.", (path) => basename(path)),
  ofPath("getFileExtension(path)", "The ending of a file's name, without the dot.", (path) => extname(path).slice(1)),
  ofPath("getParentFoldername(path)", "The folder that a file is in.", dirname),
  ofPath("getLastModifiedTime(path, mask?)", "When a file was last changed, as text.", (path, { values }, mask) =>
    formatDate(values, statSync(path).mtimeMs, { mask: optionalText(mask) ?? "yyyy-MM-dd" }),
  ),
  ofPath("loadFileContent(path, encoding?)", "A file's text.", (path, _, encoding) =>
    charsets().decode(readFileSync(path), optionalText(encoding) ?? "utf8"),
  ),
  ofPath("createFolder(path)", "Makes a folder, and those above it.", (path) => makeFolder(path), "effect"),
  ofPath("deleteFile(path)", "Deletes a file.", unlinkSync, "effect"),
  ofPath("touch(path)", "Makes an empty file, unless one is there.", (path) => appendFileSync(path, ""), "effect"),
  ofPath(
    "appendToFile(path, text)",
    "Adds text to the end of a file, at once.",
    (path, _, text) => appendFileSync(path, String(text)),
    "effect",
  ),
  transfer("copyFile", "Copies a file.", (from, to) => copyFileSync(from, to, constants.COPYFILE_FICLONE)),
  transfer("moveFile", "Moves a file.", renameSync),
];
