import type { Batch } from "../../../data/batch.ts";
import { SettingError } from "../../../base/errors.ts";
import { exportedVariables, runProcess } from "../../../connectors/programs/process.ts";
import { failureOf, namedFields, textOfField } from "../../../sdk/row-by-row.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { redact } from "../../../base/secrets.ts";
import { decodeText, encodingOf, encodingSetting } from "../../../connectors/files/encoding.ts";

const advanced = true;
const QUOTED_CHARACTERS = 300;

export default defineStep({
  label: "Run program",
  icon: "square-terminal",
  help: "Runs a program for each row, and adds what it printed. Each argument reaches it as it is: no shell reads them.",
  keywords: ["execute a process", "command", "shell"],
  settings: setting.object({
    program: setting.text("Program", { description: "Its path, or the name of one that is installed." }).optional(),
    arguments: setting
      .list(
        "Arguments",
        setting.object({
          value: setting.text("Value", { description: "The same for every row." }).optional(),
          field: setting.field("Or field").optional(),
        }),
        { description: "Each reaches the program as one argument, spaces included." },
      )
      .default([]),
    outputField: setting.text("Field for its output", { control: "new-field" }).default("output"),
    errorsField: setting.newField("Field for its error output").optional(),
    statusField: setting.newField("Field for its exit status").optional(),
    anyStatus: setting
      .flag("Accept any exit status", { description: "Otherwise the row fails unless it is 0." })
      .default(false),
    programField: setting.field("Take the program from a field", { advanced }).optional(),
    splitProgram: setting
      .flag("Words after the program are arguments", {
        advanced,
        importedOnly: true,
        description: "The program's text is then cut at its spaces, so its path can have none.",
      })
      .default(false),
    folder: setting.folder("Run in", { local: true, advanced, placeholder: "The project's folder" }).optional(),
    betweenLines: setting.text("Join its lines with", { advanced, placeholder: "Line breaks" }).optional(),
    encoding: encodingSetting,
  }),
  caption: ({ program, programField }) => programField ?? program ?? "",
  async plan(given, context) {
    const { program, programField, betweenLines = "\n" } = given;
    if (!program && !programField) throw new SettingError("program", "Program needs a value");
    const { environment } = context;
    const programOf = programField ? textOfField(programField, "programField", context) : () => program;
    const readers = given.arguments.map(({ value, field }, at) =>
      field ? textOfField(field, ["arguments", at, "field"], context) : () => value,
    );
    const added = namedFields(given, { outputField: "text", errorsField: "text", statusField: "integer" });
    const encoding = await encodingOf(given.encoding, environment);

    function textOf(printed: Buffer, field: string | undefined): string | null {
      if (!field) return null;
      const text = decodeText(printed, "its output", encoding.name, "Set Encoding to the one that the program writes");
      return text
        .replace(/\r?\n$/, "")
        .split(/\r?\n/)
        .join(betweenLines);
    }

    async function runFor(row: Batch, signal: AbortSignal) {
      const command = programOf(row)?.trim();
      if (!command) throw new Error(`${programField} names no program`);
      const [first, ...words] = given.splitProgram ? command.split(/\s+/) : [command];
      const { exitStatus, output, errors } = await runProcess({
        program: first,
        arguments: [...words, ...readers.map((read) => read(row) ?? "")],
        folder: environment.localPath(given.folder ?? "."),
        variables: exportedVariables(environment),
        signal,
      });
      const said = () =>
        redact(String(errors.length > 0 ? errors : output))
          .trim()
          .slice(-QUOTED_CHARACTERS);
      if (exitStatus !== 0 && !given.anyStatus)
        throw new Error(`${first} ended with status ${exitStatus}${said() && `: ${said()}`}`);
      return row.append(
        added.columns({
          outputField: textOf(output, given.outputField),
          errorsField: textOf(errors, given.errorsField),
          statusField: exitStatus,
        }),
      );
    }
    return {
      kind: "ordered",
      writes: ["unknown"],
      fields: [...context.input, ...added.fields],
      effects: true,
      independentRows: true,
      copies: true,
      mostRows: 1,
      open: ({ signal }) => ({
        process: (row, reject) =>
          runFor(row, signal).catch((error: unknown) =>
            reject(0, failureOf(error, "PROGRAM_FAILED", "made the program fail", signal)),
          ),
      }),
    };
  },
  examples: [
    {
      title: "Ask a script",
      settings: { program: "node", arguments: [{ value: "count.js" }, { field: "text" }] },
      files: { "count.js": "console.log(process.argv[2].length)" },
      input: { fields: { text: "text" }, rows: [["a; b"]] },
      output: { fields: { text: "text", output: "text" }, rows: [["a; b", "4"]] },
    },
  ],
});
