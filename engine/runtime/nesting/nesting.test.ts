import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatFlow } from "../../storage/repositories/flow-file.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { createEnvironment } from "../../sdk/environment/environment.ts";
import { analysisOf, planFlow } from "../planning/plan.ts";
import { neverLook } from "../planning/plan-step.ts";
import { runEntry } from "../../testing/jobs.ts";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { ownHome, placed } from "../../testing/runs.ts";
import { flowOf, numbered } from "../../testing/test-steps.ts";

const step = (type, settings = {}, common = {}) => ({ type, settings, ...common });
const formula = (field, expression, common) => step("formula", { formulas: [{ field, expression }] }, common);
const ends = { In: step("rows-from-parent"), Out: step("rows-to-parent") };
const child = (steps, ...chains) => ({
  "child.transform.yaml": formatFlow({ ...flowOf(steps, ...chains), name: "child" }),
});
const sub = (settings) => step("sub-transformation", { file: "child.transform.yaml", ...settings });
const write = step("text-file-output", { file: "out.csv" });
const project = { "samovar.yaml": "samovar: 1\nconnections: { db: { type: sqlite, file: db.sqlite } }" };
const grid = step("data-grid", { fields: [{ name: "n", type: "integer" }], rows: [["1"], ["0"], ["4"]] });

test("rows stream through the child in order, and it never gets far ahead of its reader", async () => {
  const files = child({ ...ends, Double: formula("twice", "n * 2") }, "In > Double > Out");
  let [sent, received, lead] = [0, 0, 0];
  const taps = new Map([
    ["Rows", { rows: (batch) => void (sent += batch.length) }],
    [
      "End",
      {
        rows: (batch) => {
          expect(batch.row(0)).toEqual([received + 1, 2 * (received + 1)]);
          lead = Math.max(lead, sent - (received += batch.length));
        },
      },
    ],
  ]);
  await runTestFlow(flowOf({ Sub: sub() }, "Rows > Sub > End"), {
    files,
    feeds: { Rows: numbered(2000) },
    batchRows: 10,
    taps,
  });
  expect(received).toBe(2000);
  expect(lead).toBeLessThan(250);
});

test("a child may split and rejoin its rows, and have more inputs and outputs", async () => {
  const files = child(
    {
      ...ends,
      Side: ends.In,
      Counted: ends.Out,
      Count: step("group-by", { aggregates: [{ name: "rows", function: "count", field: "n" }] }),
    },
    "In > A > Out",
    "In > B > Out",
    "Side > Count > Counted",
  );
  const flow = flowOf(
    { Sub: sub({ moreInputs: ["Side"], moreOutputs: ["Counted"] }) },
    "Rows > Sub > End",
    "Rows > Sub/Side:Counted > Total",
  );
  const run = await runTestFlow(flow, { files, feeds: { Rows: numbered(100) }, batchRows: 2 });
  expect(run.error).toBeUndefined();
  expect([run.rows("End").length, run.rows("Total")]).toEqual([200, [[100]]]);
});

test("either side may have had enough", async () => {
  const first = step("sample", { rows: 3 });
  const options = { feeds: { Rows: numbered(500) }, batchRows: 2 };
  const inside = await runTestFlow(flowOf({ Sub: sub() }, "Rows > Sub > End"), {
    ...options,
    files: child({ ...ends, First: first }, "In > First > Out"),
  });
  const endless = child(
    { Out: ends.Out, Make: step("generate-rows", { endless: true, intervalMilliseconds: 1 }) },
    "Make > Out",
  );
  const after = await runTestFlow(flowOf({ Sub: sub(), First: first }, "Sub > First"), {
    files: endless,
    taps: undefined,
  });
  expect([inside.status, inside.rows("End"), after.status]).toEqual(["success", [[1], [2], [3]], "success"]);
});

test("what the child writes is committed with the parent, and never in a preview", async () => {
  const files = child({ ...ends, Write: write }, "In > Write > Out");
  const run = async (last, options) => {
    const { folder, status } = await runTestFlow(
      flowOf(
        { Rows: grid, Sub: sub(), Sort: step("sort", { by: [{ field: "n" }] }), Last: last },
        "Rows > Sub > Sort > Last",
      ),
      { files, ...options },
    );
    return [status, existsSync(join(folder, "out.csv"))];
  };
  expect(await run({})).toEqual(["success", true]);
  expect(await run(formula("x", "1 / n"))).toEqual(["failure", false]);
  expect(await run({}, { preview: true })).toEqual(["success", false]);
});

test("parent and child write to one SQLite file", async () => {
  const load = (table) => step("table-output", { connection: "db", table, createTable: true });
  const files = {
    ...project,
    ...child({ ...ends, Load: load("a") }, "In > Load > Out"),
  };
  const run = await runTestFlow(flowOf({ Rows: grid, Sub: sub(), Load: load("b") }, "Rows > Load > Sub"), { files });
  expect([run.error, run.committed]).toEqual([undefined, true]);
});

test("a row that fails inside is told by its place in the parent's source, or set aside", async () => {
  ownHome();
  const run = (common) =>
    runFlow(
      placed(
        flowOf({ Rows: grid, Sub: sub() }, "Rows > Sub"),
        child({ ...ends, Divide: formula("x", "1 / n", common) }, "In > Divide > Out"),
      ),
    );
  expect((await run()).record.error).toMatchObject({
    step: "Sub",
    message: expect.stringMatching(/^child failed at "Divide": Rows row 2/),
  });
  expect((await run({ onError: "set-aside" })).result).toMatchObject({ status: "success", rejected: 1 });
});

test("fields and problems are known without looking at anything", async () => {
  const analyse = async (files, settings) => {
    const loaded = placed(flowOf({ Rows: grid, Sub: sub(settings) }, "Rows > Sub"), files);
    return analysisOf(await planFlow(loaded.flow, { environment: createEnvironment(loaded), ask: neverLook }));
  };
  const files = child({ ...ends, Add: formula("y", "x + 1") }, "In > Add > Out");
  const { steps } = await analyse(files, {
    renameIn: [{ field: "n", to: "x" }],
    renameOut: [{ field: "y", to: "next" }],
  });
  expect(steps.Sub.outputFields.main.map(({ name }) => name)).toEqual(["n", "next"]);
  expect((await analyse(files)).problems[0].message).toMatch(/^In child, "Add": .*"x"/);
  expect((await analyse(child({ ...ends, Again: sub() }, "In > Again > Out"))).problems[0].message).toContain(
    "would contain itself",
  );
});

test("Run flow groups rows, and fails those of a run that fails", async () => {
  ownHome();
  const files = child(
    {
      In: step("rows-from-result"),
      Sum: step("group-by", { aggregates: [{ name: "total", function: "sum", field: "n" }] }),
      Check: formula("x", "1 / (total - 3)"),
      Out: step("rows-to-result"),
    },
    "In > Sum > Check > Out",
  );
  const input = {
    fields: { key: "text", n: "integer" },
    rows: [
      ["a", 1],
      ["a", 4],
      ["b", 1],
      ["b", 2],
      ["c", 7],
    ],
  };
  const settings = {
    file: "child.transform.yaml",
    rowsPerRun: 0,
    groupField: "key",
    rowFields: [{ name: "total", type: "integer" }],
  };
  const run = await runStep("run-flow", settings, { files, input, batchRows: 3 });
  expect(run.port("rows")).toEqual([[5], [7]]);
  expect(run.port("runs").map(([success]) => success)).toEqual([true, false, true]);
  expect([run.rows.length, run.rejected.length]).toEqual([3, 2]);
});

test("a misspelt field of Run flow's result rows does not shift the others", async () => {
  ownHome();
  const files = child({ In: step("rows-from-result"), Out: step("rows-to-result") }, "In > Out");
  const input = { fields: { first: "text", last: "text" }, rows: [["Ana", "Lima"]] };
  const rowFields = ["last", "frist"].map((name) => ({ name, type: "text" }));
  const { error } = await runStep("run-flow", { file: "child.transform.yaml", rowFields }, { files, input });
  expect(error.message).toContain('no field "frist" (they have: first, last)');
});

test("Run flow writes to the SQLite file that its rows are read from", async () => {
  ownHome();
  const load = step("table-output", { connection: "db", table: "a", createTable: true });
  const files = { ...project, ...child({ In: step("rows-from-result"), Load: load }, "In > Load") };
  const { folder } = await runTestFlow(flowOf({ Load: load }, "Rows > Load"), { files, feeds: { Rows: numbered(60) } });
  const steps = {
    Read: step("table-input", { connection: "db", sql: "SELECT n FROM a" }),
    Run: step("run-flow", { file: "child.transform.yaml", rowsPerRun: 20 }),
  };
  const run = await runTestFlow(flowOf(steps, "Read > Run"), { folder, batchRows: 2 });
  expect([run.error, run.rows("Run").length]).toEqual([undefined, 60]);
});

test("a variable that a sub-transformation sets for its job reaches the job", async () => {
  ownHome();
  const files = {
    ...child({ In: ends.In, Set: step("set-variables", { variables: [{ field: "n", name: "N" }] }) }, "In > Set"),
    "parent.transform.yaml": formatFlow(
      flowOf(
        { Rows: step("formula", { oneRow: true, formulas: [{ field: "n", expression: "7" }] }), Sub: sub() },
        "Rows > Sub",
      ),
    ),
  };
  expect((await runEntry("transformation", { file: "parent.transform.yaml" }, { files })).variable("N")).toBe("7");
});

const kettle = (steps, ...hops) =>
  `<transformation><order>${hops.map(([from, to]) => `<hop><from>${from}</from><to>${to}</to></hop>`).join("")}</order>${Object.entries(
    steps,
  )
    .map(([name, [type, rest = ""]]) => `<step><name>${name}</name><type>${type}</type>${rest}</step>`)
    .join("")}</transformation>`;

test("Kettle's blocking steps wait for a finished file, and its metrics count the rows", async () => {
  const flow = kettle(
    {
      Rows: ["Dummy"],
      Write: [
        "TextFileOutput",
        "<separator>;</separator><format>UNIX</format><file><name>out</name><extention>txt</extention></file>",
      ],
      Last: ["BlockingStep"],
      Wait: ["Delay", "<timeout>1</timeout><scaletime>milliseconds</scaletime>"],
      Show: ["ExecProcess", "<processfield>command</processfield><resultfieldname>said</resultfieldname>"],
      Count: [
        "StepsMetrics",
        "<steps><step><name>Write</name></step></steps><stepnamefield>step</stepnamefield><steplineswrittentfield>n</steplineswrittentfield>",
      ],
    },
    ["Rows", "Write"],
    ["Write", "Last"],
    ["Last", "Wait"],
    ["Wait", "Show"],
  );
  const Rows = { fields: { command: "text" }, rows: [["never"], ["node show.cjs"]] };
  const files = { "show.cjs": "console.log(require('fs').readFileSync('out.txt', 'utf8').split('\\n')[0])" };
  const run = await runTestFlow(flow, { files, feeds: { Rows } });
  expect([run.error, run.rows("Show"), run.rows("Count")]).toEqual([
    undefined,
    [["node show.cjs", "never"]],
    [["Write", 2]],
  ]);
  expect(readFileSync(join(run.folder, "out.txt"), "utf8")).toContain("never");
});
