import { readdirSync } from "node:fs";
import { join, parse, resolve } from "node:path";
import type { Command } from "commander";
import { messageOf } from "../engine/base/errors.ts";
import { logLevelOf } from "../engine/kettle/mapping/log-level.ts";
import { isPasswordName } from "../engine/base/credentials.ts";
import { kettleRepositories, repositoryFolder } from "../engine/kettle/importer/repositories.ts";
import { openLogFile } from "../engine/storage/logging/log-file.ts";
import { loadToRun } from "../engine/app/flows/load-to-run.ts";
import { findFlow } from "../engine/storage/repositories/find-flow.ts";
import { fileToRun } from "../engine/storage/repositories/saved-form.ts";
import { formatLogLine } from "../engine/base/logger.ts";
import { withoutFileScheme } from "../engine/sdk/environment/flow-paths.ts";
import { redact } from "../engine/base/secrets.ts";
import { version } from "../package.json";
import type { FlowKind } from "../shared/flow.ts";
import type { KettleFlags } from "./kettle-flags.ts";
import { parseKettleFlags } from "./kettle-flags.ts";
import type { OpenedFlow } from "../engine/runtime/planning/flow-source.ts";
import type { RunRequest } from "../engine/app/runs/executor.ts";
import { execute } from "./execute.ts";

/** Pan's and Kitchen's own. Kitchen has no 3, and both end a listing with 7. */
const EXIT = { success: 0, errors: 1, unexpected: 2, notPrepared: 3, version: 6, notLoaded: 7, usage: 9 };

const tools = {
  transformation: { command: "pan", named: "trans", listed: "listtrans", ending: ".ktr" },
  job: { command: "kitchen", named: "job", listed: "listjobs", ending: ".kjb" },
} as const;

function usage(kind: FlowKind): string {
  const { command, named, listed } = tools[kind];
  return `Usage: samovar ${command} [options] [arguments]

  -file=FILE            the ${kind} to run
  -rep=NAME             a file repository in repositories.xml (-user and -pass are not needed)
  -dir=FOLDER           the folder in it
  -${`${named}=NAME`.padEnd(21)}the ${kind} in that folder
  -param:NAME=VALUE     set a parameter (repeatable)
  -level=LEVEL          Nothing, Error, Minimal, Basic, Detailed, Debug or Rowlevel
  -logfile=FILE         add the log to this file
  -listparam            list the parameters, and run nothing
  -listrep, -listdir, -${listed}, -norep, -version`;
}

/** The file to run, or what was asked to be listed. */
async function chosen(kind: FlowKind, { options }: KettleFlags): Promise<string | string[] | undefined> {
  const { named, listed, ending } = tools[kind];
  if (options.listrep)
    return kettleRepositories().map(({ name, description }, at) => `#${at + 1} : ${name} [${description}]`);
  const repository = options.norep ? undefined : (options.rep ?? process.env.KETTLE_REPOSITORY);
  const name = options[named];
  if (!repository || !(name || options.listdir || options[listed]))
    return options.file && fileToRun(resolve(withoutFileScheme(options.file)));
  const [root, directory = "/"] = [repositoryFolder(repository), options.dir];
  if (name) return findFlow(root, directory, name, kind);
  return readdirSync(join(root, directory), { withFileTypes: true })
    .filter(
      (entry) => (options.listdir ? entry.isDirectory() : entry.name.endsWith(ending)) && !entry.name.startsWith("."),
    )
    .map((entry) => (options.listdir ? entry.name : parse(entry.name).name));
}

function parameterLines({ flow }: OpenedFlow, given: KettleFlags["parameters"]): string[] {
  return Object.entries(flow.parameters).map(([name, { default: usual, description = "" }]) => {
    const value = given[name] && isPasswordName(name) ? "••••" : (given[name] ?? "");
    return `Parameter: ${name}=${value}${usual ? `, default=${usual}` : ""} : ${description}`;
  });
}

async function run(kind: FlowKind, loaded: OpenedFlow, flags: KettleFlags): Promise<number> {
  const { options, parameters, positional } = flags;
  const isDeclared = ([name]: string[]) => Object.hasOwn(loaded.flow.parameters, name);
  // Kettle passes on only the parameters that the flow declares, and takes an empty one as not given.
  const passed = Object.entries(parameters).filter((pair) => isDeclared(pair) && pair[1] !== "");
  for (const [name] of Object.entries(parameters).filter((pair) => !isDeclared(pair)))
    console.error(`samovar: ${loaded.flow.name} has no parameter ${name}, so it is not set`);
  for (const word of positional) {
    const flag = /^--?[a-z]+/i.exec(word)?.[0];
    if (flag) console.error(`samovar: ${flag} is no flag of ${tools[kind].command}, so it is passed on as an argument`);
  }
  process.stdout.on("error", () => {});
  const request: RunRequest = {
    flow: { file: loaded.file },
    parameters: Object.fromEntries(passed),
    arguments: positional,
    logLevel: logLevelOf(options.level),
    logFile: options.logfile ?? options.log,
    returnLog: false,
  };
  let exit = EXIT.unexpected;
  await execute(request, { onLog: (line) => process.stdout.write(`${formatLogLine(line)}\n`) }, async (ended) => {
    exit = await ended.then(
      ({ status, started }) =>
        status === "success" ? EXIT.success : started || kind === "job" ? EXIT.errors : EXIT.notPrepared,
      (error: unknown) => refuse(error, EXIT.notLoaded, flags),
    );
  });
  return exit;
}

function refuse(error: unknown, status: number, { options }: KettleFlags): number {
  const complain = (cause: unknown) => console.error(`samovar: ${redact(messageOf(cause))}`);
  complain(error);
  try {
    const path = options.logfile ?? options.log;
    const file = path ? openLogFile(path, true, complain) : undefined;
    file?.write({ time: Date.now(), level: "error", flow: "samovar", message: redact(messageOf(error)) });
    file?.close();
  } catch (unwritable) {
    complain(unwritable);
  }
  return status;
}

async function perform(kind: FlowKind, flags: KettleFlags): Promise<number> {
  const { options } = flags;
  const print = (lines: string[], status: number) => (lines.forEach((line) => console.log(line)), status);
  if (options.version && !options.file && !options.rep) return print([`Samovar ${version}`], EXIT.version);
  const foreign = (["exprep", "export", "jarfile", "zip", "custom"] as const).find((name) => name in options);
  if (foreign) return refuse(`-${foreign} is not supported`, EXIT.unexpected, flags);
  let loaded: OpenedFlow;
  try {
    const choice = options.help ? undefined : await chosen(kind, flags);
    if (typeof choice !== "string") return choice ? print(choice, EXIT.notLoaded) : print([usage(kind)], EXIT.usage);
    loaded = await loadToRun(choice);
    const other = loaded.flow.kind;
    if (other !== kind) throw new Error(`${choice} is a ${other}. Run it with samovar ${tools[other].command}`);
  } catch (error) {
    return refuse(error, EXIT.notLoaded, flags);
  }
  return options.listparam ? print(parameterLines(loaded, flags.parameters), EXIT.notLoaded) : run(kind, loaded, flags);
}

/** Defines `pan` or `kitchen`, which read their own flags. */
export function defineKettleCommand(program: Command, kind: FlowKind): void {
  const { command } = tools[kind];
  program
    .command(`${command} [flags...]`)
    .description(`run a ${kind} with the flags and exit codes of Kettle's ${command}`)
    .helpOption(false)
    .allowUnknownOption()
    .configureHelp({ formatHelp: () => `${usage(kind)}\n` })
    .action(async (words: string[]) => void (process.exitCode = await perform(kind, parseKettleFlags(words))));
}
