import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFolder } from "../../base/built-file.ts";
import { trust } from "../../storage/user/trust.ts";
import { runJob, runTransformation } from "../../index.ts";
import { runFlow } from "../runs/run-flow.ts";
import { stepTypes } from "../../sdk/catalog.ts";
import { exampleIn } from "../../testing/manual.ts";
import { startHttp } from "../../testing/network-servers.mjs";
import { samovar } from "../../testing/run.ts";
import { ownHome } from "../../testing/runs.ts";
import { scratch, writeFiles } from "../../testing/scratch.ts";
import { Previewer } from "../design/previewer.ts";
import { transformer } from "../design/transform/transformer.ts";
import { loadPlugins } from "./load.ts";
import { loadToRun } from "../flows/load-to-run.ts";

const plugin = (name, code, version = 1) => ({
  [`plugins/${name}/package.json`]: JSON.stringify({ type: "module", samovar: version }),
  [`plugins/${name}/index.js`]: code,
});
const project = (files) => scratch({ "samovar.yaml": "samovar: 1\n", ...files });
const described = `label: "A", icon: "box", help: "A.", settings: setting.object({}), caption: () => ""`;
const through = (type) => `samovar: 1
steps:
  - { name: Read, type: text-file-input, file: in.csv, header: true, fields: [{ name: name }, { name: n }] }
  - { name: Own, type: ${type}, onError: set-aside }
hops: [{ from: Read, to: Own }]`;

test("the plugin in the docs runs on the command line, from the user's folder", () => {
  const manifest = exampleIn("plugins.md", "index.js");
  const code = exampleIn("plugins.md", "defineStep");
  writeFiles(ownHome(), { "plugins/initials/package.json": manifest, "plugins/initials/index.js": code });
  const cwd = scratch({ "in.csv": "name,n\nAna Élia,1\n,2\n", "a.transform.yaml": through("initials, field: name") });
  const { monitored } = JSON.parse(samovar(["run", "a.transform.yaml", "--monitor", "Own", "--json"], { cwd }).stdout);
  expect(monitored.Own).toMatchObject({ successRows: [{ initials: "AÉ" }], errorRows: [{ error_code: "NO_NAME" }] });
});

test("the filtering plan and the advice in the docs work in a step", async () => {
  const code = `export default ({ setting, valuesOf }) => ({ steps: { own: { ${described},
    settings: setting.object({ field: setting.field("Name") }),
    ${exampleIn("plugins.md", "advise(")}
    plan({ field }, context) {
      const index = context.field(field, "field");
      ${exampleIn("plugins.md", "run.dropped")}
    } } } });`;
  writeFiles(ownHome(), plugin("own", code, 2));
  const folder = scratch({ "in.csv": "name,n\nAna,1\n,2\n", "a.transform.yaml": through("own, field: name") });
  const file = join(folder, "a.transform.yaml");
  const { monitored } = await runTransformation(file, { monitor: "Own" });
  expect(monitored.Own.successRows).toEqual([{ name: "Ana", n: "1" }]);
  const grid = transformer(new Previewer(), () => new AbortController().signal);
  const { notes } = await grid.adviseStep(await loadToRun(file), "Own", 100);
  expect(notes).toEqual([{ text: "1 of 2 are empty.", warns: true }]);
});

test("a project's plugin has its own dependencies, and runs on threads and in parallel entries", async () => {
  ownHome();
  const folder = project({
    ...plugin(
      "own",
      `import { appendFileSync } from "node:fs"; import { threadId } from "node:worker_threads"; import word from "word";
      export default ({ setting }) => ({
        steps: { own: { ${described}, plan: (_, { input, environment }) => ({ kind: "stateless", fields: input, open() {
          if (threadId !== Number(environment.variable("MAIN"))) appendFileSync(environment.path("threads"), "+");
          return { process: (batch) => batch };
        } }) } },
        entries: { say: { ${described}, run: (_, { log }) => log.basic(word) } },
      });`,
    ),
    "plugins/own/node_modules/word/index.js": "module.exports = 'from its own package'",
    "in.csv": `name,n\n${"Ana,1\n".repeat(20_000)}`,
    "a.transform.yaml": through("own"),
    "a.job.yaml": `samovar: 1
entries: [{ name: Start, type: start, parallel: true }, { name: Say, type: say }, { name: Load, type: transformation, file: a.transform.yaml }]
hops: [{ from: Start, to: Say }, { from: Start, to: Load }]`,
  });
  const variables = { MAIN: String((await import("node:worker_threads")).threadId) };
  const threads = () => readFileSync(join(folder, "threads"), "utf8").length;
  expect(await runJob(join(folder, "a.job.yaml"), { variables, threads: 2 })).toMatchObject({
    status: "success",
    log: expect.stringContaining("from its own package"),
  });
  expect(threads()).toBe(1);
  const { record } = await runFlow(await loadToRun(join(folder, "a.transform.yaml")), {
    variables,
    threads: 2,
    batchRows: 8,
  });
  expect([record.state, record.metrics[1].written]).toEqual(["success", 20_000]);
});

test("checking and importing run nothing of a project until it is trusted", async () => {
  ownHome();
  const code = `import { writeFileSync } from "node:fs"; writeFileSync(new URL("ran", import.meta.url), "");
    export default ({ setting }) => ({ steps: { later: { ${described}, plan() {} } } })`;
  const folder = project({ ...plugin("later", code), "a.ktr": "<transformation/>" });
  expect(samovar(["check", folder]).stdout).toContain("not loaded until its project is trusted");
  expect(samovar(["import", join(folder, "a.ktr"), "--out", scratch()]).status).toBe(0);
  const offered = async () =>
    (await stepTypes((await loadPlugins({ folder })).loaded)).filter(({ group }) => group === "plugins");
  expect([await offered(), existsSync(join(folder, "plugins/later/ran"))]).toEqual([[], false]);
  trust(join(folder, "a.ktr"));
  expect(await offered()).toMatchObject([{ type: "later", flowKind: "transformation" }]);
});

test("broken plugins are reported and skipped", async () => {
  ownHome();
  const giving = (steps) => `export default ({ setting }) => ({ steps: { ${steps} } })`;
  const folder = project({
    ...plugin("a", "throw new Error('No licence')"),
    ...plugin("b", giving(`half: { ${described} }`)),
    ...plugin("c", giving(`fine: { ${described}, plan() {} }, filter: { ${described}, plan() {} }`)),
    ...plugin("d", giving(""), 99),
    ...plugin(
      "e",
      giving(`named: { ${described}, plan() {}, settings: setting.object({ name: setting.text("Name") }) }`),
    ),
    "in.csv": "name,n\n",
    "a.transform.yaml": through("dummy"),
  });
  const { status, log } = await runTransformation(join(folder, "a.transform.yaml"));
  expect([status, ...log.match(/(?<=is skipped: ).*/g)]).toEqual([
    "success",
    "No licence",
    "steps.half.plan must be a function",
    'The type "filter" is taken by Samovar',
    "It is written for a newer version of Samovar",
    'named cannot have a setting called "name", as every step has one',
  ]);
});

test("the example loader claims its Kettle step, sends whole batches and fails the refused rows", async () => {
  ownHome();
  const { url, requests } = await startHttp(({ body }, response) => {
    const index = JSON.parse(body).records.findIndex(({ id }) => id === 5);
    response.end(JSON.stringify({ refused: index < 0 ? [] : [{ index, reason: "no such patient" }] }));
  });
  const folder = project({
    "a.ktr": `<transformation><order><hop><from>Rows</from><to>Load</to></hop><hop><from>Load</from><to>Bad</to></hop></order>
      <step><name>Rows</name><type>DataGrid</type><fields><field><name>id</name><type>Integer</type></field></fields>
        <data>${[1, 2, 3, 4, 5, 6, 7].map((id) => `<line><item>${id}</item></line>`).join("")}</data></step>
      <step><name>Load</name><type>ApplicationLoader</type><url>${url}</url><password>secret</password><batchSize>3</batchSize></step>
      <step><name>Bad</name><type>Dummy</type></step>
      <step_error_handling><error><source_step>Load</source_step><target_step>Bad</target_step><is_enabled>Y</is_enabled></error></step_error_handling></transformation>`,
  });
  cpSync(join(packageFolder(), "assets", "plugins"), join(folder, "plugins"), { recursive: true });
  const { result } = await runFlow(await loadToRun(join(folder, "a.ktr")), { monitor: ["Load"], batchRows: 2 });
  expect(result).toMatchObject({ status: "success", monitored: { Load: { successCount: 6, errorRows: [{ id: 5 }] } } });
  expect(requests.map(({ body, headers }) => [JSON.parse(body).records.length, headers.authorization])).toEqual(
    [3, 3, 1].map((rows) => [rows, "Bearer secret"]),
  );
});
