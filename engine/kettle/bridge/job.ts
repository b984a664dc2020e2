// The small job around one entry. A script before it hands over the job's state, and one after it reports what became of that.
import { readFileSync, existsSync } from "node:fs";
import { withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import type { Results } from "../../sdk/environment/environment.ts";
import type { EntryContext, Figures } from "../../sdk/entry.ts";
import { BATCH_ROWS } from "../../runtime/planning/plan-step.ts";
import { changed, element } from "../mapping/write-xml.ts";
import type { KettleSession } from "./installation.ts";
import type { KettleLog } from "./kettle-log.ts";
import type { Carried } from "./original.ts";
import { layoutOf } from "./questions.ts";
import { refuseRow, RowsForKettle, rowsFromKettle } from "./row-files.ts";
import { literal, PRELUDE } from "./scripts.ts";

/** Kettle's names for them, as in `getNrLinesRead`. */
const figureNames = {
  input: "NrLinesInput",
  output: "NrLinesOutput",
  read: "NrLinesRead",
  written: "NrLinesWritten",
  updated: "NrLinesUpdated",
  rejected: "NrLinesRejected",
  files: "NrFilesRetrieved",
  exitStatus: "ExitStatus",
} satisfies Partial<Record<keyof Figures, string>>;

const figureKeys = Object.keys(figureNames) as (keyof typeof figureNames)[];

export type JobState = Pick<EntryContext, "previous" | "results">;

export interface JobOutcome {
  success: boolean;
  errors: number;
  results: Results;
  /** Those that the entry has set or changed. */
  figures: Figures;
  variables: [name: string, value: string][];
  log: KettleLog;
}

/** Each line of a report is a kind, a name and a value, spelt as in an address. */
const REPORTING = `function report(path) {
  var out = new java.io.FileWriter(path);
  function line(kind, name, value) { out.write(kind + " " + encodeURIComponent(name) + " " + encodeURIComponent(value) + "\\n"); }
  var names = parent_job.listVariables();
  for (var at = 0; at < names.length; at++) line("variable", names[at], parent_job.getVariable(names[at], ""));
  var files = previous_result.getResultFilesList();
  for (at = 0; at < files.size(); at++) line("file", at, files.get(at).getFile().getName().getURI());
  ${figureKeys.map((key) => `line("figure", "${key}", previous_result.get${figureNames[key]}());`).join("\n  ")}
  line("outcome", "success", previous_result.getResult());
  line("outcome", "errors", previous_result.getNrErrors());
  out.close();
}
`;

function readReport(path: string): (kind: string) => Map<string, string> {
  if (!existsSync(path)) throw new Error("Kettle's job ended before the entry had finished");
  const lines = readFileSync(path, "latin1")
    .split("\n")
    .map((line) => line.split(" ").map(decodeURIComponent));
  return (kind) => new Map(lines.filter((line) => line[0] === kind).map(([, name, value]) => [name, value]));
}

function scriptBefore({ previous, results }: JobState, carried: Carried, rows: number, session: KettleSession): string {
  const figures = figureKeys.map((key) => `previous_result.set${figureNames[key]}(${previous.figures[key] ?? 0});`);
  return `${PRELUDE}${REPORTING}
var internal = ${literal(carried.variables.filter(([name]) => name.startsWith("Internal.")))};
for (var at = 0; at < internal.length; at++) parent_job.setVariable(internal[at][0], internal[at][1]);
var paths = ${literal(results.files)};
for (at = 0; at < paths.length; at++) {
  var file = kettle.core.vfs.KettleVFS.getFileObject(paths[at]);
  previous_result.getResultFiles().put(file.toString(), new kettle.core.ResultFile(0, file, "", ""));
}
var given = new java.util.ArrayList();
if (${rows} > 0) {
  var input = new java.io.DataInputStream(new java.io.BufferedInputStream(new java.util.zip.GZIPInputStream(new java.io.FileInputStream(${literal(session.path("given.cube"))}))));
  var meta = new kettle.core.row.RowMeta(input);
  for (at = 0; at < ${rows}; at++) {
    var row = new kettle.core.RowMetaAndData();
    row.setRowMeta(meta);
    row.setData(meta.readData(input));
    given.add(row);
  }
  input.close();
}
previous_result.setRows(given);
${figures.join("\n")}
report(${literal(session.path("before.txt"))});
${previous.success};`;
}

const scriptAfter = (session: KettleSession) => `${PRELUDE}${REPORTING}
writing(${literal(session.path("left.cube"))}, function (out) {
  var left = previous_result.getRows();
  for (var at = 0; left != null && at < left.size(); at++) {
    if (at == 0) left.get(0).getRowMeta().writeMeta(out);
    left.get(0).getRowMeta().writeData(out, left.get(at).getData());
  }
});
report(${literal(session.path("after.txt"))});
true;`;

async function giveRows({ fields, batches }: Results, session: KettleSession): Promise<number> {
  const count = batches.reduce((sum, { length }) => sum + length, 0);
  if (count === 0) return 0;
  const { conventions } = session.surroundings.environment;
  const rows = new RowsForKettle(session.path("given.cube"), fields, await layoutOf(session), conventions);
  try {
    for (const batch of batches) await rows.add(batch);
    await rows.end();
  } finally {
    await rows.abandon();
  }
  return count;
}

async function rowsLeft(session: KettleSession): Promise<Pick<Results, "fields" | "batches">> {
  const left: Pick<Results, "fields" | "batches"> = { fields: [], batches: [] };
  const { conventions } = session.surroundings.environment;
  for await (const cube of rowsFromKettle(session.path("left.cube"))) {
    left.fields = cube.fields;
    for await (const { batch, failures } of cube.read([...cube.fields.keys()], cube.fields, conventions, BATCH_ROWS)) {
      for (const [row, failure] of failures) refuseRow(row, failure);
      left.batches.push(batch);
    }
  }
  return left;
}

/** Runs the entry of `carried`, under `name`. */
export async function runEntry(
  carried: Carried,
  name: string,
  state: JobState,
  session: KettleSession,
): Promise<JobOutcome> {
  const rows = await giveRows(state.results, session);
  const drawn = { nr: 0, draw: true, xloc: 0, yloc: 0, parallel: false };
  // Kettle finds the start by this name.
  const names = ["START", "Samovar: before", name, "Samovar: after"];
  const entry = [
    { name: names[0], type: "SPECIAL", start: true, ...drawn },
    { name: names[1], type: "EVAL", script: scriptBefore(state, carried, rows, session), ...drawn },
    changed(carried.node, { name, ...drawn }),
    { name: names[3], type: "EVAL", script: scriptAfter(session), ...drawn },
  ];
  const always = { from_nr: 0, to_nr: 0, enabled: true, evaluation: true, unconditional: true };
  const hop = names.slice(1).map((to, at) => ({ from: names[at], to, ...always }));
  const job = element("job", {
    ...carried.heading,
    connection: carried.connections,
    entries: { entry },
    hops: { hop },
  });
  const log = await session.run("kitchen", session.write("entry.kjb", job));

  const [before, after] = ["before.txt", "after.txt"].map((file) => readReport(session.path(file)));
  const news = (kind: string) => {
    const old = before(kind);
    return [...after(kind)].filter(([key, value]) => old.get(key) !== value);
  };
  return {
    success: after("outcome").get("success") === "true",
    errors: Number(after("outcome").get("errors")),
    results: { ...(await rowsLeft(session)), files: [...after("file").values()].map(withoutFileScheme) },
    figures: Object.fromEntries(news("figure").map(([key, value]) => [key, Number(value)])),
    variables: news("variable").filter(([key]) => !key.startsWith("Internal.")),
    log,
  };
}

/** Kettle does not tell how far up a variable was meant to go. Where the settings speak of the top, it goes there. */
export const reachesRoot = (xml: string) => /setVariable\s*\([^;]*["'][rsg]["']\s*\)|ROOT_JOB|\bJVM\b/.test(xml);
