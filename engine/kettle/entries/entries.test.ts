import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { analyseJob } from "../../runtime/jobs/job-graph.ts";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { ktr, xml } from "../../testing/kettle.ts";
import { PASSWORD, startSmtp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";

/** A .kjb of Start and these entries, one after another. */
function kjb(entries, more = {}) {
  const entry = [
    { name: "Start", type: "SPECIAL", start: "Y" },
    ...entries.map((each, at) => ({ name: `E${at}`, ...each })),
  ];
  const hop = entry.slice(1).map(({ name, nr = 0 }, at) => ({
    from: entry[at].name,
    from_nr: entry[at].nr ?? 0,
    to: name,
    to_nr: nr,
    evaluation: "Y",
  }));
  return xml({
    job: {
      name: "main",
      connection: { name: "db", type: "SQLITE", database: "db.sqlite" },
      entries: { entry },
      hops: { hop },
      ...more,
    },
  });
}

const open = (text, files = {}, name = "main.kjb") => loadFlow(join(scratch({ [name]: text, ...files }), name));

async function run(entries, { files, variables } = {}) {
  const loaded = await open(kjb(entries), files);
  const { record, result, started } = await runFlow(loaded, { variables });
  return { ...record, ...result, started, folder: join(loaded.file, ".."), last: record.visits?.at(-1)?.state };
}

const write = (content) => ({ type: "WRITE_TO_FILE", filename: "trace.txt", appendFile: "Y", content });
const server = { servername: "example.com", serverport: 22, username: "ana", password: PASSWORD };
const fields = (field) => ({ fields: { field } });

test("file entries take their paths from the result rows", async () => {
  const rows = (...item) => {
    const field = item.map((_, at) => ({ name: `f${at}`, type: "String" }));
    return ktr([
      { name: "Rows", type: "DataGrid", fields: { field }, data: { line: { item } } },
      { name: "Out", type: "RowsToResult" },
    ]);
  };
  const files = {
    "in/a.txt": "a",
    "in/b.csv": "b",
    "in/deep/c.txt": "c",
    "copy.ktr": rows("in", "out", ".*txt"),
    "zip.ktr": rows("out", ".*", "a.*", "all.zip"),
    "delete.ktr": rows("in"),
  };
  const giving = (filename) => ({ type: "TRANS", filename });
  const { state, folder } = await run(
    [
      giving("copy.ktr"),
      { type: "COPY_FILES", arg_from_previous: "Y", include_subfolders: "Y" },
      giving("zip.ktr"),
      { type: "ZIP_FILE", isfromprevious: "Y", include_subfolders: "Y" },
      giving("delete.ktr"),
      { type: "DELETE_FOLDERS", arg_from_previous: "Y" },
    ],
    { files },
  );
  expect(state).toBe("success");
  expect(readdirSync(join(folder, "out"), { recursive: true }).map(String).toSorted()).toEqual([
    "a.txt",
    "deep",
    join("deep", "c.txt"),
  ]);
  expect(readFileSync(join(folder, "all.zip"), "latin1").match(/\w\.txt/g)).toEqual(["c.txt", "c.txt"]);
  expect(readdirSync(folder)).not.toContain("in");
});

test.for([
  { type: "SUCCESS" },
  { type: "ABORT" },
  { type: "DELAY", maximumTimeout: 2, scaletime: 1 },
  { type: "MSGBOX_INFO", bodymessage: "Done" },
  { type: "SQL", connection: "db", sqlfromfile: "T", sqlfilename: "a.sql" },
  { type: "TRUNCATE_TABLES", connection: "db", ...fields({ name: "a", schemaname: "s" }) },
  { type: "COLUMNS_EXIST", connection: "db", tablename: "a", ...fields({ name: "id" }) },
  { type: "CHECK_DB_CONNECTIONS", connections: { connection: { name: "db" } } },
  {
    type: "EVAL_TABLE_CONTENT",
    connection: "db",
    tablename: "a",
    success_condition: "rows_count_greater_equal",
    limit: "${N}",
  },
  {
    type: "EVAL_FILES_METRICS",
    ...fields({ source_filefolder: "in" }),
    scale: "kbytes",
    successnumbercondition: "between",
    minvalue: 1,
    maxvalue: 2,
  },
  { type: "FOLDER_IS_EMPTY", foldername: "in" },
  { type: "WAIT_FOR_FILE", filename: "a", maximum_timeout: 0, check_cycle_time: 60 },
  { type: "SHELL", filename: "a.sh", argument0: "x" },
  { type: "DELETE_FOLDERS", ...fields({ name: "work" }) },
  { type: "ADD_RESULT_FILENAMES", ...fields({ name: "in", filemask: ".*" }) },
  { type: "DELETE_RESULT_FILENAMES" },
  { type: "HTTP", url: "https://example.com/", targetfilename: "a", username: "ana", password: PASSWORD },
  {
    type: "HTTP",
    url: "https://example.com/",
    headers: { header: { header_name: "X-Api-Key", header_value: PASSWORD } },
  },
  { type: "WEBSERVICE_AVAILABLE", url: "https://example.com/" },
  { type: "FTP", ...server, targetdirectory: "in", movefiles: "Y", movetodirectory: "done" },
  { type: "FTP_PUT", ...server, localDirectory: "out" },
  { type: "SFTP", ...server, targetdirectory: "in" },
  { type: "SFTPPUT", ...server, localdirectory: "out", aftersftpput: "move", destinationfolder: "sent" },
])("$type becomes a sound entry, with no password in it", async (entry) => {
  const loaded = await open(kjb([entry]));
  expect(loaded.report.unsupported).toEqual([]);
  expect((await analyseJob(loaded.flow, createEnvironment(loaded))).problems).toEqual([]);
  expect(JSON.stringify(loaded.flow)).not.toContain(PASSWORD);
});

describe("Simple evaluation", () => {
  const text = (successcondition, comparevalue) => ({ fieldtype: "string", successcondition, comparevalue });
  const number = (successnumbercondition, comparevalue) => ({
    fieldtype: "number",
    successnumbercondition,
    comparevalue,
  });
  test.for([
    ["it's", text("equal", "it's"), "success"],
    ["' or '1' = '1", text("equal", "x"), "no"],
    ["", text("equal", ""), "success"],
    ["", text("different", "a"), "success"],
    ["a", text("different", ""), "success"],
    ["", text("notcontains", "a"), "success"],
    ["", text("notinlist", "a,b"), "success"],
    ["b", text("inlist", "${LIST}"), "success"],
    ["10", number("greater", "9"), "success"],
    ["ten", number("greater", "9"), "failure"],
    ["", { fieldtype: "boolean", successbooleancondition: "false" }, "success"],
  ])("%j with %j", async ([V, tags, outcome]) => {
    const { last, log } = await run([{ type: "SIMPLE_EVAL", valuetype: "variable", variablename: "V", ...tags }], {
      variables: { V, LIST: "a,b" },
    });
    expect(last, log).toBe(outcome);
  });
});

test("files are zipped, unzipped, moved by the result, and mailed", async () => {
  const smtp = await startSmtp();
  const { status, folder, log } = await run(
    [
      {
        type: "ZIP_FILE",
        zipfilename: "a.zip",
        sourcedirectory: "in",
        wildcard: String.raw`.*\.csv`,
        afterzip: 1,
        ifzipfileexists: 3,
      },
      { type: "UNZIP", zipfilename: "a.zip", targetdirectory: "work", addfiletoresult: "Y" },
      { type: "COPY_MOVE_RESULT_FILENAMES", action: "move", destination_folder: "done", AddDestinationFilename: "Y" },
      {
        type: "MAIL",
        server: "${HOST}",
        port: "${PORT}",
        replyto: "etl@example.com",
        destination: "a@example.com b@example.com",
        include_files: "Y",
        filetypes: { filetype: "GENERAL" },
      },
    ],
    { files: { "in/a.csv": "a", "in/b.txt": "b" }, variables: smtp.variables },
  );
  expect(status, log).toBe("success");
  expect(["in", "work", "done"].map((name) => readdirSync(join(folder, name)))).toEqual([["b.txt"], [], ["a.csv"]]);
  expect(smtp.mails).toMatchObject([
    { to: ["a@example.com", "b@example.com"], text: expect.stringMatching(/"E2" succeeded.*a\.csv/s) },
  ]);
});

test("copies of an entry are entries of their own, and the job's variables are Kettle's", async () => {
  const entry = { ...write("${Internal.Job.Name} %%Internal.Job.Filename.Name%%;"), name: "Note" };
  const { visits, folder } = await run([entry, { ...entry, nr: 1 }]);
  expect(visits.map((visit) => visit.entry)).toEqual(["Start", "Note", "Note 2"]);
  expect(readFileSync(join(folder, "trace.txt"), "utf8")).toBe("main main.kjb;".repeat(2));
});

test("what could not be imported refuses the run beforehand, however deep it is", async () => {
  const files = {
    "inner.kjb": kjb([{ type: "TRANS", filename: "${Internal.Job.Filename.Directory}/deep.ktr" }]),
    "deep.ktr": xml({ transformation: { step: { name: "Odd", type: "NoSuchStep" } } }),
  };
  for (const [entry, message] of [
    [{ type: "SNMP_TRAP" }, "This SNMP_TRAP entry"],
    [{ type: "JOB", filename: "inner.kjb" }, '"Odd" in deep.ktr'],
  ])
    expect(await run([write("ran"), entry], { files })).toMatchObject({
      started: false,
      error: { step: "E1", message: expect.stringContaining(message) },
    });
});

test("a schedule is reported, and log tables are carried over", async () => {
  const table = (name, ...ids) => ({
    connection: "db",
    table: name,
    field: ids.map((id) => ({ id, name: id, enabled: "Y" })),
  });
  const logging = {
    "job-log-table": table("jobs", "ID_JOB", "JOBNAME"),
    "jobentry-log-table": table("entries", "JOBENTRYNAME"),
    "checkpoint-log-table": table("points"),
  };
  const { flow, report } = await open(kjb([], logging).replace("<start>", "<repeat>Y</repeat><start>"));
  expect(report.differences).toMatchObject([{ step: "Start", reason: expect.stringContaining("schedule") }]);
  expect(flow.logging).toEqual({
    jobTable: { connection: "db", table: "jobs", columns: [{ value: "ID_JOB" }, { value: "JOBNAME" }] },
    stepTable: { connection: "db", table: "entries", columns: [{ value: "STEPNAME", column: "JOBENTRYNAME" }] },
    checkpointTable: { connection: "db", table: "points_attempts" },
  });
});

test("a Hop workflow runs its pipeline, which sets a variable and leaves files", async () => {
  const transform = [
    { name: "Row", type: "RowGenerator", limit: 1, ...fields({ name: "f", type: "String", nullif: "a.csv" }) },
    {
      name: "Set",
      type: "SetVariable",
      ...fields({ field_name: "f", variable_name: "F", variable_type: "PARENT_WORKFLOW" }),
    },
    { name: "Keep", type: "FilesToResult", filename_field: "f" },
  ];
  const order = {
    hop: [
      { from: "Row", to: "Set" },
      { from: "Set", to: "Keep" },
    ],
  };
  const show = {
    transform: [
      { name: "Files", type: "FilesFromResult" },
      { name: "Log", type: "WriteToLog", displayHeader: "Y", logmessage: "${F}", ...fields({ name: "filename" }) },
    ],
    order: { hop: { from: "Files", to: "Log" } },
  };
  const action = [
    { name: "Start", type: "SPECIAL" },
    ...["set", "show"].map((name) => ({
      name,
      type: "PIPELINE",
      filename: `\${Internal.Workflow.Filename.Folder}/${name}.hpl`,
    })),
  ];
  const workflow = xml({
    workflow: {
      actions: { action },
      hops: {
        hop: [
          { from: "Start", to: "set" },
          { from: "set", to: "show" },
        ],
      },
    },
  });
  const { result } = await runFlow(
    await open(
      workflow,
      { "set.hpl": xml({ pipeline: { transform, order } }), "show.hpl": xml({ pipeline: show }) },
      "main.hwf",
    ),
  );
  expect(result.log).toContain("Log: a.csv: filename = a.csv");
});

test("a log table on a connection that is not defined is only a warning", async () => {
  const { result } = await runFlow(await open(kjb([], { "job-log-table": { connection: "gone", table: "jobs" } })));
  expect(result).toMatchObject({ status: "success", log: expect.stringContaining('there is no connection "gone"') });
});
