// The entries of a job.
import { basename } from "node:path";
import { isTablePattern } from "../../../../shared/table-patterns.ts";
import { isPasswordName } from "../../../base/credentials.ts";
import { joinName, nameParts } from "../../../connectors/databases/drivers/sql-text.ts";
import type { RemoteServer } from "../../../connectors/network/remote.ts";
import { propertiesIn } from "../../../library/entries/control/set-variables.ts";
import type checksEntry from "../../../library/entries/checks/checks.ts";
import type evaluateEntry from "../../../library/entries/checks/evaluate.ts";
import type javascriptEntry from "../../../library/entries/checks/javascript.ts";
import type setVariablesEntry from "../../../library/entries/control/set-variables.ts";
import type replicateEntry from "../../../library/entries/database/replicate.ts";
import type sqlEntry from "../../../library/entries/database/sql.ts";
import type truncateTablesEntry from "../../../library/entries/database/truncate-tables.ts";
import type copyFilesEntry from "../../../library/entries/files/copy-files.ts";
import type moveFilesEntry from "../../../library/entries/files/move-files.ts";
import type unzipEntry from "../../../library/entries/files/unzip.ts";
import type writeFileEntry from "../../../library/entries/files/write-file.ts";
import type zipEntry from "../../../library/entries/files/zip.ts";
import type jobEntry from "../../../library/entries/flows/job.ts";
import type shellEntry from "../../../library/entries/flows/shell.ts";
import type transformationEntry from "../../../library/entries/flows/transformation.ts";
import type downloadEntry from "../../../library/entries/network/download.ts";
import type httpEntry from "../../../library/entries/network/http.ts";
import type mailEntry from "../../../library/entries/network/mail.ts";
import type uploadEntry from "../../../library/entries/network/upload.ts";
import { ALL, derived, made } from "../columns.ts";
import type { Dataset } from "../datasets.ts";
import { fileOf, serviceOf, unresolved } from "../datasets.ts";
import type { Rules, SettingsOf, Tracer } from "../tracer.ts";
import { tableIn } from "./databases.ts";
import { chosenFiles } from "./files.ts";
import { childRule, notKnown } from "./flows.ts";
import { given } from "./naming.ts";
import { localText, traceSql } from "./sql.ts";

type Types = {
  checks: typeof checksEntry;
  evaluate: typeof evaluateEntry;
  javascript: typeof javascriptEntry;
  "set-variables": typeof setVariablesEntry;
  replicate: typeof replicateEntry;
  sql: typeof sqlEntry;
  "truncate-tables": typeof truncateTablesEntry;
  "copy-files": typeof copyFilesEntry;
  "move-files": typeof moveFilesEntry;
  unzip: typeof unzipEntry;
  "write-file": typeof writeFileEntry;
  zip: typeof zipEntry;
  job: typeof jobEntry;
  shell: typeof shellEntry;
  transformation: typeof transformationEntry;
  download: typeof downloadEntry;
  http: typeof httpEntry;
  mail: typeof mailEntry;
  upload: typeof uploadEntry;
};

function copy(from: Dataset, to: Dataset, tracer: Tracer, columns = [ALL], added: string[] = []): void {
  tracer.startOver();
  tracer.write(to, [...tracer.read(from, columns), ...added.map(made)]);
}

type Selection = Parameters<typeof chosenFiles>[0] & { fromResult?: boolean; fromRows?: boolean };

function selected(selection: Selection, tracer: Tracer): string[] {
  if (selection.fromResult || selection.fromRows) tracer.gap("It works on files that earlier entries name");
  return chosenFiles(selection);
}

function transfer(settings: SettingsOf<Types["copy-files"]>, tracer: Tracer): void {
  const { file, files, to, toFile, stamp } = settings;
  selected(settings, tracer);
  for (const choice of [...given(file).map((path) => ({ path, to })), ...files]) {
    const [path] = chosenFiles({ files: [choice] });
    // A name with no ending is a folder's, whose files are copied.
    const from = /[.*?]/.test(basename(path)) ? path : `${path}/*`;
    const target = toFile ? (choice.to ?? to ?? "") : `${choice.to ?? to}/${basename(from)}`;
    copy(fileOf(from, tracer), fileOf(stamp ? target.replace(/(\.\w+)?$/, "*$1") : target, tracer), tracer);
  }
}

/** An archive's files, and a server's answer, have no columns that could be followed. */
function pack(from: Dataset[], to: Dataset, tracer: Tracer): void {
  tracer.write(to, [{ ...derived(ALL, ...from.flatMap((dataset) => tracer.read(dataset, [ALL]))), except: [] }]);
}

function onServer(
  { protocol, host, port, remoteFolder = "" }: Omit<RemoteServer, "port"> & { port?: number },
  name: string,
  tracer: Tracer,
) {
  const namespace = `${protocol}://${host}${port ? `:${port}` : ""}`;
  const path = `${remoteFolder.startsWith("/") ? "" : "/~/"}${remoteFolder}/${name}`.replaceAll("//", "/");
  const label = namespace + path;
  if (label.includes("${")) return unresolved("file", label, tracer);
  return { key: label, kind: "file", namespace, name: path, label } satisfies Dataset;
}

function replicate(
  { from, to, schema, tables, deletes, deletedColumn }: SettingsOf<Types["replicate"]>,
  tracer: Tracer,
): void {
  const added = given(deletes === "mark" && deletedColumn);
  const planned = tables.map(({ name, as }) => ({
    from: name,
    to: joinName(...given(schema), as ?? nameParts(name).at(-1)!),
    columns: undefined,
  }));
  for (const each of tracer.touch.copies ?? planned) {
    const isPattern = !tracer.touch.copies && isTablePattern(each.from);
    const [source, target] = [
      [from, each.from],
      [to, each.to],
    ].map(([connection, table]) =>
      isPattern ? unresolved("table", `${connection}.${table}`, tracer) : tableIn({ connection, table }, tracer),
    );
    copy(source, target, tracer, each.columns ?? tracer.catalog.columnsOf(source), added);
  }
}

async function setVariables(
  { variables, file, fileScope, expand }: SettingsOf<Types["set-variables"]>,
  tracer: Tracer,
) {
  const { environment } = tracer;
  const read = propertiesIn((file && (await localText(file, tracer))) ?? "").map((pair) => ({
    ...pair,
    scope: fileScope,
  }));
  for (const { scope, ...written } of [...read, ...variables]) {
    const [name, value] = [written.name, written.value].map((text) => (expand ? tracer.fill(text) : text));
    // Which of two values it has depends on the way that the job takes.
    const differs = (environment.assigned.get(name)?.value ?? value) !== value;
    environment.set(name, differs || isPasswordName(name) ? notKnown(name) : value, scope);
  }
}

export const entryRules: Rules<Types> = {
  transformation: childRule,
  job: childRule,
  replicate,
  "set-variables": setVariables,
  async sql({ connection, sql, file = "", expand, parameters }, tracer) {
    const text = sql ?? (await localText(file, tracer)) ?? "";
    await traceSql(connection, expand ? tracer.fill(text) : text, tracer, parameters.map(made));
  },
  "truncate-tables"({ connection, tables, fromRows }, tracer) {
    if (fromRows) tracer.gap("It empties the tables that the result rows name");
    for (const table of tables) tracer.write(tableIn({ connection, table }, tracer), []);
  },
  checks({ connection, table, checks }, tracer) {
    tracer.read(
      tableIn({ connection, table }, tracer),
      checks.flatMap((check) => given(check.column, ...check.with)),
    );
    for (const { otherConnection = connection, otherTable, column, otherColumn = column, otherWith } of checks)
      if (otherTable)
        tracer.read(
          tableIn({ connection: otherConnection, table: otherTable }, tracer),
          given(otherColumn, ...otherWith),
        );
  },
  async evaluate({ of, connection, table, query, keepRows }, tracer) {
    if (of !== "table" || !connection) return;
    const columns = query
      ? await traceSql(connection, query, tracer)
      : tracer.read(tableIn({ connection, table: table ?? "" }, tracer), keepRows ? [ALL] : []);
    if (keepRows) tracer.leaveResult(tracer.rowsOf(columns));
  },
  javascript(_, tracer) {
    tracer.gap("It runs a script, which may set variables and rows");
  },
  shell: (_, tracer) => tracer.gap("It runs a program, which may read and write anything"),
  "copy-files": transfer,
  "move-files": transfer,
  "write-file": ({ file }, tracer) => tracer.write(fileOf(file, tracer), []),
  zip: (settings, tracer) =>
    pack(
      selected(settings, tracer).map((path) => fileOf(path, tracer)),
      fileOf(settings.to ?? notKnown("archive"), tracer),
      tracer,
    ),
  unzip: (settings, tracer) =>
    pack(
      selected(settings, tracer).map((path) => fileOf(path, tracer)),
      fileOf(`${settings.to}/*`, tracer),
      tracer,
    ),
  download: (settings, tracer) => copy(onServer(settings, "*", tracer), fileOf(`${settings.to}/*`, tracer), tracer),
  upload(settings, tracer) {
    for (const path of selected(settings, tracer))
      copy(fileOf(path, tracer), onServer(settings, basename(path), tracer), tracer);
  },
  http({ url, bodyFile, to, variable }, tracer) {
    const service = serviceOf(url, "", tracer);
    if (bodyFile) pack([fileOf(bodyFile, tracer)], service, tracer);
    tracer.startOver();
    if (to) pack([service], fileOf(to, tracer), tracer);
    if (variable) tracer.environment.set(variable, notKnown(variable));
  },
  mail({ host, file }, tracer) {
    if (file) pack([fileOf(file, tracer)], serviceOf(`smtp://${host}`, "", tracer), tracer);
  },
};
