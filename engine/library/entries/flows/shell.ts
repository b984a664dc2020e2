import { basename } from "node:path";
import { SettingError } from "../../../base/errors.ts";
import { statFile } from "../../../connectors/file-systems/file-systems.ts";
import { setting } from "../../../sdk/settings.ts";
import { exportedVariables, runProcess } from "../../../connectors/programs/process.ts";
import { runScript } from "../../../connectors/programs/script.ts";
import { defineEntry } from "../../../sdk/entry.ts";
import { rowTexts } from "../../../sdk/result-rows.ts";
import { quoted } from "../../../base/secrets.ts";

export default defineEntry({
  label: "Shell",
  icon: "square-terminal",
  effects: true,
  help: "Runs a program or a script, and fails unless its exit status is 0. Its output goes to the log. Arguments reach it as they are, and the job's variables are in its environment, so no value can become a command.",
  keywords: ["command", "process", "bash", "batch", "execute", "script"],
  settings: setting.object({
    program: setting
      .file("Program", { local: true, description: "A path, or a name to look for on the system's PATH." })
      .optional(),
    script: setting
      .longText("Or a script", {
        verbatim: true,
        description: "For the system's shell, or the program that its #! line names.",
      })
      .optional(),
    arguments: setting
      .list("Arguments", setting.text("Value"), {
        description: "Each reaches the program as one argument, spaces included.",
      })
      .default([]),
    folder: setting.folder("Run in", { local: true, advanced: true, placeholder: "The project's folder" }).optional(),
    rows: setting
      .choice(
        "Result rows",
        {
          ignore: "Are not used",
          first: "The first adds its values as arguments",
          all: "All add their values as arguments",
          each: "It runs for each, with its values as arguments",
        },
        { advanced: true },
      )
      .default("ignore"),
  }),
  check({ program, script }) {
    if (!program === !script) throw new SettingError("program", "Give either a program or a script");
  },
  caption: ({ program, script = "" }) =>
    program ? basename(program) : (script.split("\n").find((line) => /^\s*[^#\s]/.test(line)) ?? ""),
  async run({ program, script, folder, rows, ...given }, { environment, signal, log, results, figures }) {
    const all = rows === "ignore" ? [] : [...rowTexts(results, environment.conventions)];
    const isPath = program && (/[\\/]/.test(program) || (await statFile(environment.localPath(program))) !== undefined);
    const namesArguments = /\$\{\d+\}/.test(script ?? "");
    const inherits = namesArguments && given.arguments.length === 0 && rows === "ignore";
    for (const row of rows === "each" ? all : [rows === "all" ? all.flat() : (all[0] ?? [])]) {
      let complaint = "";
      const command = {
        arguments: inherits ? environment.data.arguments : [...given.arguments, ...row],
        folder: environment.localPath(folder ?? "."),
        variables: exportedVariables(environment),
        signal,
        onLine(line: string, stream: string) {
          if (stream === "output") log.basic(line);
          else if (line.trim()) {
            complaint = line;
            log.warn(line);
          }
        },
      };
      const running = program
        ? runProcess({ ...command, program: isPath ? environment.localPath(program) : program })
        : runScript(script!, command);
      const { exitStatus } = await running;
      figures.exitStatus = exitStatus;
      if (exitStatus !== 0)
        throw new Error(`It ended with exit status ${exitStatus}${complaint && `: ${quoted(complaint)}`}`);
    }
  },
  examples: [
    {
      title: "A variable stays text",
      settings: { script: "echo Loading ${DAY}" },
      variables: { DAY: "Monday & exit 1" },
      logs: "Loading Monday & exit 1",
    },
    { title: "A bad exit status", settings: { script: "exit 3" }, outcome: "failure", logs: "exit status 3" },
  ],
});
