import type { Command } from "commander";
import { InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../engine/base/errors.ts";
import { logLevelOf } from "../../engine/kettle/mapping/log-level.ts";
import { openLogFile } from "../../engine/storage/logging/log-file.ts";
import { formatLogLine } from "../../engine/base/logger.ts";
import { parseMemory } from "../../engine/data/memory.ts";
import { redact } from "../../engine/base/secrets.ts";
import type { JobStart } from "../../shared/job.ts";
import type { LogLevel, RunResult } from "../../shared/run.ts";
import { logLevels } from "../../shared/run.ts";
import type { Backfill } from "../../shared/state.ts";
import type { InputFlags } from "../options.ts";
import { EXIT, repeated, runInputs, wholeNumber, withInputFlags } from "../options.ts";
import { progressBar } from "../progress-bar.ts";
import type { RequestedFlow, RunEnd, RunListener, RunRequest } from "../../engine/app/runs/executor.ts";
import { execute } from "../execute.ts";

interface Flags extends InputFlags, JobStart {
  repository?: string;
  dir?: string;
  monitor?: string[];
  json?: boolean;
  logLevel?: LogLevel;
  logFile?: string;
  report?: string;
  threads?: number;
  memory?: string;
  alerts?: boolean;
  backfill?: Backfill;
}

function logLevel(text: string): LogLevel {
  const level = logLevelOf(text);
  if (level) return level;
  throw new InvalidArgumentError(`Allowed choices are ${logLevels.join(", ")}.`);
}

function requested(name: string, { repository, dir }: Flags): RequestedFlow {
  if (/\.xaction$/i.test(name)) {
    if (dir !== undefined) throw new Error("An action sequence names its own directories, so leave out --dir");
    return { actionSequence: name, repository };
  }
  if (repository !== undefined) return { repository, directory: dir ?? "/", name };
  if (dir !== undefined) throw new Error("--dir needs --repository");
  return { file: name };
}

const requestOf = (name: string, flags: Flags): RunRequest => ({
  ...runInputs(flags),
  flow: requested(name, flags),
  logLevel: flags.logLevel,
  logFile: flags.logFile,
  fromStart: flags.fromStart,
  resume: flags.resume,
  fromEntry: flags.fromEntry,
  backfill: flags.backfill,
  monitor: flags.monitor,
  threads: flags.threads,
  memory: flags.memory === undefined ? undefined : parseMemory(flags.memory),
  returnLog: flags.json === true,
  refusesMisspelt: true,
});

function complain(error: unknown): string {
  const message = redact(messageOf(error));
  console.error(`samovar: ${message}`);
  return message;
}

/** Reports a flow that could not even be opened. */
function refuse(error: unknown, { logFile, json }: Flags, flow: string): void {
  const message = complain(error);
  try {
    const file = logFile === undefined ? undefined : openLogFile(logFile, true, complain);
    file?.write({ time: Date.now(), level: "error", flow, message });
    file?.close();
  } catch (unwritable) {
    complain(unwritable);
  }
  if (json) console.log(JSON.stringify({ status: "failure", log: message, monitored: {} } satisfies RunResult));
  process.exitCode = EXIT.notStarted;
}

async function report({ status, started, record, resultJson }: RunEnd, flags: Flags): Promise<void> {
  if (record.setAside && flags.logLevel !== "nothing") console.error(`To see the rows: samovar rejects ${record.id}`);
  if (flags.report !== undefined) {
    (await import("../../engine/app/set-up.ts")).setUpEngine();
    const { writeReport } = await import("../../engine/storage/history/report.ts");
    // The rows are committed by now, and a failing status would have them loaded again.
    await writeReport(record.id, flags.report).catch(complain);
  }
  if (flags.json) console.log(resultJson);
  process.exitCode = status === "success" ? EXIT.success : started ? EXIT.failure : EXIT.notStarted;
}

async function run(name: string, flags: Flags): Promise<void> {
  // Whoever reads the log may leave, as `head` does. That is no reason to lose the load.
  process.stderr.on("error", () => {});
  const bar = progressBar(process.stderr);
  const listener: RunListener = { onLog: (line) => bar.print(formatLogLine(line)), onProgress: bar.show };
  await execute(
    requestOf(name, flags),
    listener,
    (ended) =>
      ended.then(
        (end) => report(end, flags),
        (error: unknown) => refuse(error, flags, name),
      ),
    flags,
  );
}

export const runAndReport = (name: string, flags: Flags) =>
  run(name, flags).catch((error: unknown) => refuse(error, flags, name));

export default function define(program: Command): void {
  withInputFlags(program.command("run <flow>").description("run a Samovar, Kettle or Hop file, or an action sequence"))
    .option("--repository <path>", "take the flow by its name from this folder or SQLite file")
    .option("--dir <directory>", "the flow's directory in the repository (default: /)")
    .option("--monitor <step>", "return this step's rows with --json (repeatable)", repeated)
    .option("--json", "print the result as one JSON object")
    .addOption(new Option("--log-level <level>", "how much to log").choices(logLevels).argParser(logLevel))
    .option("--log-file <file>", "add the log to this file")
    .option("--report <file>", "write the run's charts, errors and log as one HTML page")
    .option("--threads <n>", "threads for large files (default: one for each core, up to 8)", wholeNumber(1))
    .option("--memory <size>", "rows to hold before spilling to disk, as in 512M")
    .option("--no-alerts", "send none of the project's alerts")
    .option("--from-start", "start a job or resumable load afresh, and drop its checkpoint")
    .addOption(new Option("--resume", "resume a job or load even if it has changed").conflicts("fromStart"))
    .addOption(new Option("--from-entry <name>", "run a job from this entry").conflicts(["fromStart", "resume"]))
    .action(runAndReport);
}
