import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { convertTree } from "../../engine/kettle/migration/convert.ts";
import type { Lack, RankedFinding, TreeReport } from "../../shared/api/migration.ts";
import { ranked, summaryOf } from "../../shared/api/migration.ts";
import { counted } from "../../shared/run-words.ts";
import { EXIT, namedValue } from "../options.ts";
import { printTable } from "../print.ts";

interface Flags {
  out: string;
  json?: boolean;
  map?: Record<string, string>;
  mapSuggested?: boolean;
  encoding?: string;
  kettle?: string;
  replace?: boolean;
  keychain: boolean;
}

const shown = (file: string) => relative(process.cwd(), file) || ".";

function printSection(title: string, rows: string[][]): void {
  if (rows.length === 0) return;
  console.log(`\n${title}`);
  printTable(rows.map((row) => ["", ...row]));
}

function findingRow({ files, type, reason, places: [first, ...others] }: RankedFinding): string[] {
  const place = `${first.step && `"${first.step}" in `}${shown(first.file)}${others.length > 0 ? ", …" : ""}`;
  return [counted(files, "file"), type, `${reason} (${place})`];
}

function printReport(report: TreeReport, hasKettle: boolean): void {
  const { files, needs, keptPasswords } = report;
  const lackRow = ({ name, files: users }: Lack) => [
    counted(users.length, "file"),
    name,
    `(${shown(users[0])}${users.length > 1 ? ", …" : ""})`,
  ];
  console.log(summaryOf(report));
  if (keptPasswords > 0) console.log(`${counted(keptPasswords, "password")} went to the system keychain.`);
  printSection(
    "Not converted",
    files.flatMap(({ file, error }) => (error ? [[shown(file), error]] : [])),
  );
  printSection("Not carried over: these steps are placeholders", ranked(files, "unsupported").map(findingRow));
  printSection(
    `Run in your own Kettle, where their effects do not roll back${hasKettle ? "" : ": name its folder with --kettle, or in samovar.yaml"}`,
    ranked(files, "inKettle").map(findingRow),
  );
  printSection("Where Samovar differs", ranked(files, "differences").map(findingRow));
  printSection(
    "Folders on other machines: give --map FOLDER=HERE, or --map-suggested",
    needs.folders.map((folder) => [...lackRow(folder), folder.suggestion ? `perhaps ${shown(folder.suggestion)}` : ""]),
  );
  printSection("Flows that are run, and are not there", needs.flows.map(lackRow));
  printSection("Data files that are read, and are not there", needs.dataFiles.map(lackRow));
  printSection("Variables with no value: add them to samovar.yaml", needs.variables.map(lackRow));
  printSection("Connections that no file defines: add them to samovar.yaml", needs.connections.map(lackRow));
  printSection("Passwords: set these environment variables, or give them with --var", needs.passwords.map(lackRow));
}

export default function define(program: Command): void {
  program
    .command("import <paths...>")
    .description("convert Kettle and Hop files, folders and repository exports into a project")
    .requiredOption("--out <folder>", "the project's folder")
    .option("--json", "print each file's report as a JSON list")
    .option("--map <FOLDER=HERE>", "let a folder here stand for one on another machine (repeatable)", namedValue)
    .option("--map-suggested", "also map the folders whose files are found nearby")
    .option("--encoding <name>", "the encoding for steps that name none")
    .option("--kettle <folder>", "the Kettle installation that runs the steps which cannot be carried over")
    .option("--replace", "write over converted files that differ from what the import now gives")
    .option("--no-keychain", "do not store passwords in the system keychain")
    .action(async (paths: string[], { out, json, map, encoding, kettle, keychain, ...flags }: Flags) => {
      if (encoding) await (await import("../../engine/connectors/files/encoding.ts")).loadEncoding(encoding);
      const options = {
        ...flags,
        settings: { paths: map, encoding, kettle: kettle && resolve(kettle) },
        keepPassword: keychain && undefined,
      };
      const report = await convertTree(paths, out, options);
      const listed = report.files.map(({ error, unsupported, ...file }) => {
        return {
          ...file,
          error,
          unsupported: error ? [{ step: "", type: "", reason: error }, ...unsupported] : unsupported,
        };
      });
      if (json) console.log(JSON.stringify(listed));
      else printReport(report, Boolean(kettle));
      process.exitCode = report.files.some(({ error }) => error) ? EXIT.failure : EXIT.success;
    });
}
