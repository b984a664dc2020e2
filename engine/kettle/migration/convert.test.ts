import { readdirSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { ranked } from "../../../shared/api/migration.ts";
import { readFlow, saveFlow } from "../../app/host/stored-flows.ts";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { kjb, ktr, readCsv, writeText, xml } from "../../testing/kettle.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { readProject } from "../../storage/repositories/project-file.ts";
import { convertTree } from "./convert.ts";
import { surveyFolder } from "../../app/flows/survey.ts";

const HERE = "${Internal.Entry.Current.Directory}";
const words = "word\ntea\n";
const copying = (from, to, more) => ktr([readCsv(from), writeText(to)], more);
const running = (filename, name = "Run") => ({ name, type: "TRANS", filename });
const shop = (password) => ({ name: "shop", type: "MYSQL", server: "db1", password });
const query = { name: "Query", type: "TableInput", connection: "shop", sql: "select 1" };

async function converted(files, options = {}) {
  const folder = scratch(Object.fromEntries(Object.entries(files).map(([name, text]) => [`old/${name}`, text])));
  const convert = (more) =>
    convertTree([join(folder, "old")], join(folder, "new"), { keepPassword: false, ...options, ...more });
  const read = (name) => readFileSync(join(folder, name), "utf8");
  async function run(name, inputs) {
    const { result } = await runFlow(await loadFlow(join(folder, name)), inputs);
    expect(result.status, result.log).toBe("success");
  }
  return { folder, report: await convert(), convert, read, run };
}

test("a converted job runs converted flows on the original data, however it names them", async () => {
  const children = {
    "a.ktr": copying(`${HERE}/in.csv`, "a"),
    "b.ktr": copying("in.csv", `${HERE}/b`),
    "c.ktr": copying("in.csv", "c"),
    "d.ktr": copying("in.csv", "${SUFFIX}"),
  };
  const entries = [
    running(`${HERE}/../Load/A.ktr`, "Beside"),
    running("C:\\etl\\load\\b.ktr", "On another machine"),
    { name: "By name", type: "TRANS", specification_method: "rep_name", directory: "/load", transname: "c" },
    running(`${HERE}/../load/\${WHICH}.ktr`, "By variable"),
  ];
  const { folder, report, read, run } = await converted({
    ...Object.fromEntries(Object.entries(children).map(([name, text]) => [`load/${name}`, text])),
    "load/in.csv": words,
    "jobs/all.kjb": kjb(entries, { directory: "/jobs" }),
    "config/kettle.properties": "WHICH=d\nSUFFIX=d\nUNUSED=1\n",
  });
  expect(Object.values(report.needs).flat()).toEqual([]);
  expect(report.files.find(({ file }) => file.endsWith("all.kjb")).differences).toMatchObject([
    { step: "On another machine", reason: expect.stringContaining("It now runs load/b.ktr, which is a guess") },
  ]);
  expect(read("new/jobs/all.job.yaml").match(/\$\{FLOW_FOLDER\}\/\.\.\/load\/\w\.transform\.yaml/g)).toHaveLength(3);
  for (const name of [...Object.keys(children).map((child) => `load/${child}`), "jobs", "config"])
    rmSync(join(folder, "old", name), { recursive: true });
  await run("new/jobs/all.job.yaml");
  expect(["a", "b", "c", "d"].map((name) => read(`old/load/${name}.txt`))).toEqual(Array(4).fill("tea\n"));
  expect(read("new/samovar.yaml")).not.toContain("UNUSED");
});

test("a flow that shares only its name with one on another machine does not take its place", async () => {
  const { report, read } = await converted({
    "main.kjb": kjb([running("/srv/production/load.ktr", "Load")]),
    "test/load.ktr": copying("in.csv", "wrong"),
  });
  expect(read("new/main.job.yaml")).toContain("/srv/production/load.ktr");
  expect(report.needs.folders).toMatchObject([{ name: "/srv/production" }]);
});

test("a job in a file repository runs the flow of the directory that it names, not one beside it", async () => {
  const entry = { name: "Run", type: "TRANS", specification_method: "rep_name", directory: "/", transname: "load" };
  const files = {
    "in.csv": words,
    "load.ktr": copying("in.csv", "right"),
    "jobs/load.ktr": copying("../in.csv", "wrong"),
  };
  const { read, run } = await converted({ ...files, "jobs/all.kjb": kjb([entry], { directory: "/jobs" }) });
  await run("old/jobs/all.kjb");
  expect(read("old/right.txt")).toBe("tea\n");
});

test("a repository's export becomes its tree, and no name leads out of it", async () => {
  const entry = {
    name: "Run",
    type: "TRANS",
    specification_method: "rep_name",
    directory: "/sales",
    transname: "load",
  };
  const flows = [
    copying("../in.csv", "../out", { info: { name: "load", directory: "/sales" } }),
    ktr([], { info: { name: "../x", directory: "/../.." } }),
  ];
  const text = `<repository><transformations>${flows.join("")}</transformations><jobs>${kjb([entry], { name: "all" })}</jobs></repository>`;
  const { folder, report, read, run } = await converted({
    "export.xml": text,
    "in.csv": words,
    "data.xml": xml({ job: { id: 1 } }),
  });
  const outputs = ["sales/load.transform.yaml", "_/_/.._x.transform.yaml", "all.job.yaml"];
  expect(report.files.map(({ output }) => output)).toEqual(outputs.map((name) => join(folder, "new", name)));
  await run("new/all.job.yaml");
  expect(read("old/out.txt")).toBe("tea\n");
});

test("folders on other machines are listed once, with the folder nearby that has their files", async () => {
  const { folder, report, convert, read, run } = await converted({
    "a.ktr": copying("C:\\etl\\in\\x.csv", "file:///C:/etl/result"),
    "b.ktr": copying("C:/etl/IN/x.csv", "D:\\share\\out\\${DAY}"),
    "data/in/x.csv": words,
  });
  expect(report.needs.folders).toMatchObject([
    { name: "C:\\etl", suggestion: join(folder, "old", "data"), files: [expect.any(String), expect.any(String)] },
    { name: "D:\\share\\out", suggestion: undefined },
  ]);
  expect(report.needs.variables).toMatchObject([{ name: "DAY" }]);
  expect((await surveyFolder(join(folder, "new"))).needs).toEqual(report.needs);
  expect((await convert({ mapSuggested: true })).needs.folders).toHaveLength(1);
  await run("new/a.transform.yaml");
  expect(read("old/data/result.txt")).toBe("tea\n");
});

test("one bad file stops no other, and what is missing is ranked by files", async () => {
  const plugin = (type, name = type) => ({ name, type });
  const { report } = await converted({
    "a.ktr": ktr([plugin("Rare", "1"), plugin("Rare", "2"), plugin("Rare", "3"), plugin("Common")]),
    "b.ktr": "<transformation><info>",
    "c.ktr": ktr([plugin("Common")]),
    "c.hpl": xml({ pipeline: { transform: query } }),
  });
  expect(report.files.map(({ complete, error }) => error?.slice(0, 8) ?? complete)).toEqual([
    false,
    "b.ktr:1:",
    true,
    false,
  ]);
  expect(new Set(report.files.map(({ output }) => output)).size).toBe(4);
  expect(ranked(report.files, "inKettle")).toMatchObject([
    { type: "Common", files: 2 },
    { type: "Rare", files: 1 },
  ]);
  expect(report.needs.connections).toMatchObject([{ name: "shop" }]);
});

test("a second import leaves edited files alone unless it is told to replace them", async () => {
  const { folder, convert, read } = await converted({ "a.ktr": ktr([]), "b.ktr": ktr([]) });
  writeFiles(folder, { "new/a.transform.yaml": "samovar: 1 # edited\n" });
  expect((await convert()).files.map(({ error }) => error)).toEqual([expect.stringContaining("left alone"), undefined]);
  expect(read("new/a.transform.yaml")).toContain("edited");
  await convert({ replace: true });
  expect(read("new/a.transform.yaml")).not.toContain("edited");
});

test("a second import of a changed original says how to write over the converted file", async () => {
  const { report, convert } = await converted({ "a.ktr": ktr([]) });
  writeFiles(dirname(report.files[0].file), { "a.ktr": ktr([query]) });
  expect((await convert()).files[0].error).toMatch(/its original has changed.*--replace/);
});

test("a text output with no enclosure_fix_disabled tag encloses nothing", async () => {
  const output = { name: "Out", type: "TextFileOutput", separator: ";", enclosure: '"', file: { name: "out" } };
  const { read } = await converted({
    "a.ktr": ktr([output]),
    "b.ktr": ktr([{ ...output, enclosure_fix_disabled: "N" }]),
  });
  expect(read("new/a.transform.yaml")).toContain("quoting: never");
  expect(read("new/b.transform.yaml")).not.toContain("quoting: never");
});

test("passwords go to the keychain or are listed as variables, and no file holds one", async () => {
  const files = {
    "a.ktr": ktr([query], { connection: shop("hunter1") }),
    "b.ktr": ktr([query], { connection: shop("hunter2") }),
    "c.ktr": ktr([query], { connection: { ...shop("${KEY}"), server: "${HOST}" } }),
    "kettle.properties": "KEY=hunter3\nHOST=db2\n",
  };
  const { folder, report, convert, read } = await converted(files);
  expect(report.needs.passwords.map(({ name }) => name)).toEqual(["KEY", "SHOP_PASSWORD", "SHOP_PASSWORD_2"]);
  expect(
    readdirSync(join(folder, "new"))
      .map((name) => read(`new/${name}`))
      .join() + JSON.stringify(report),
  ).not.toContain("hunter");
  expect(read("new/samovar.yaml")).toContain("HOST: db2");
  const { result } = await runFlow(await loadFlow(join(folder, "new/b.transform.yaml")));
  expect(result.log).toContain("${SHOP_PASSWORD_2} stands for a");
  const keepPassword = vi.fn();
  expect(await convert({ keepPassword })).toMatchObject({ keptPasswords: 3, needs: { passwords: [] } });
  expect(keepPassword).toHaveBeenCalledWith({ project: join(folder, "new"), variable: "SHOP_PASSWORD_2" }, "hunter2");
});

test("several kettle.properties become environments", async () => {
  const files = {
    "a.ktr": copying("in.csv", "${TO}"),
    "in.csv": words,
    "dev/kettle.properties": "TO=d",
    "prod/.kettle/kettle.properties": "TO=p",
  };
  const { read, run } = await converted(files);
  await run("new/a.transform.yaml", { environment: "prod" });
  expect(read("old/p.txt")).toBe("tea\n");
});

test("a Kettle file that is saved from the window keeps its folders, variables and passwords", async () => {
  const text = ktr([readCsv(`${HERE}/\${NAME}.csv`), query], { connection: shop("hunter1") });
  const file = join(scratch({ "a.ktr": text, "kettle.properties": "NAME=in" }), "a.ktr");
  const saved = await saveFlow({ file, flow: (await readFlow(file)).flow }, null);
  expect(readFileSync(file, "utf8")).toBe(text);
  expect(readFileSync(saved.file, "utf8")).not.toContain("hunter");
  expect(await loadFlow(saved.file)).toMatchObject({
    flow: { imported: { from: "a.ktr" } },
    variables: { NAME: "in", SHOP_PASSWORD: "hunter1" },
  });
});

test("the report lists flows and data files that are not there, and can be had again later", async () => {
  const { folder, report } = await converted({
    "all.kjb": kjb([
      running(`${HERE}/here.ktr`, "Here"),
      running(`${HERE}/gone.ktr`, "Gone"),
      running("${UNKNOWN}/any.ktr", "Unknown"),
      { name: "Look", type: "FILE_EXISTS", filename: `${HERE}/flag.txt` },
    ]),
    "here.ktr": copying(`${HERE}/in/words.csv`, `${HERE}/out/made`),
    "next.ktr": copying(`${HERE}/out/made.txt`, "copy"),
    "lost.ktr": ktr([readCsv("in/lost.csv"), { name: "Call", type: "SapInput" }]),
    "in/words.csv": words,
  });
  const flows = [{ name: "gone.ktr", files: [join(folder, "new/all.job.yaml")] }];
  const dataFiles = [{ name: "in/lost.csv", files: [join(folder, "new/lost.transform.yaml")] }];
  expect(report.needs).toMatchObject({ flows, dataFiles });
  expect(await surveyFolder(join(folder, "new"))).toEqual(report);

  writeFiles(folder, { "old/in/lost.csv": words });
  expect((await surveyFolder(join(folder, "new"))).needs).toMatchObject({ flows, dataFiles: [] });
});

test("Start entries that repeat become schedules, once, and the project keeps its alerts", async () => {
  const starting = (tags) =>
    kjb([]).replace("<start>", `${xml({ repeat: "Y", hour: 14, minutes: 5, ...tags })}<start>`);
  const { folder, convert } = await converted({
    "sales/often.kjb": starting({ schedulerType: 1, intervalMinutes: 90, intervalSeconds: 5 }),
    "daily.kjb": starting({ schedulerType: 2 }),
    "weekly.kjb": starting({ schedulerType: 3, weekDay: 0 }),
    "monthly.kjb": starting({ schedulerType: 4, DayOfMonth: 31 }),
    "once.kjb": starting({ schedulerType: 2, repeat: "N" }),
  });
  const settings = async () => (await readProject(join(folder, "new"))).settings;
  expect((await settings()).schedules).toEqual({
    "sales/often": { flow: "sales/often.job.yaml", everySeconds: 5405 },
    daily: { flow: "daily.job.yaml", cron: "5 14 * * *" },
    weekly: { flow: "weekly.job.yaml", cron: "5 14 * * 0" },
    monthly: { flow: "monthly.job.yaml", cron: "5 14 L * *" },
  });
  writeFiles(folder, { "new/samovar.yaml": "samovar: 1\nalerts: [{ webhook: '${URL}' }]" });
  await convert({ settings: { encoding: "utf-8" } });
  expect(await settings()).toEqual({ encoding: "utf-8", alerts: [{ webhook: "${URL}" }] });
});

test("a file whose saved edits are left out is not complete, and the report names the saved file", async () => {
  const folder = scratch(
    Object.fromEntries(["a", "b", "c"].map((name) => [`old/${name}.ktr`, copying("in.csv", name)])),
  );
  const file = join(folder, "old/a.ktr");
  await saveFlow({ file, flow: { ...(await readFlow(file)).flow, name: "edited" } }, null);
  writeFiles(folder, { "old/b.transform.yaml": "steps: [" });
  const { files } = await convertTree([join(folder, "old")], join(folder, "new"), { keepPassword: false });
  const leftOut = (name) => ({ complete: false, unsupported: [{ reason: expect.stringContaining(name) }] });
  expect(files).toMatchObject([leftOut("a.transform.yaml"), leftOut("b.transform.yaml"), { complete: true }]);
  expect(files.filter(({ error }) => error)).toEqual([]);
});
