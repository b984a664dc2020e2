import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFolder } from "../../engine/base/built-file.ts";
import { kjb, ktr, readCsv } from "../../engine/testing/kettle.ts";
import { samovar } from "../../engine/testing/run.ts";
import { scratch } from "../../engine/testing/scratch.ts";

const check = (cwd, ...flags) =>
  spawnSync(process.execPath, [join(packageFolder(), "bin", "samovar.js"), "check", ...flags], {
    cwd,
    encoding: "utf8",
  });

const flow = `samovar: 1
steps:
  - name: Read
    type: text-file-input
    file: \${NAME}.csv
  - name: Keep
    type: filter
    condition: amount > 1
hops:
  - { from: Read, to: Keep }
`;

test("a folder's problems come with file and line, and one broken file hides no other", () => {
  const { status, stdout } = check(
    scratch({ "a/b.transform.yaml": flow, "a.transform.yaml": "steps: [", "c.yaml": "" }),
    ".",
  );
  expect(status).toBe(1);
  expect(stdout.trim().split("\n")).toEqual([
    expect.stringMatching(/^a.transform.yaml: error: .*line 1/),
    expect.stringMatching(/^a.b.transform.yaml:5: error: Read: The variable \$\{NAME\} is not defined/),
  ]);
});

test("a Kettle flow's parameter that has no value yet is only a warning", () => {
  const info = { parameters: { parameter: { name: "FILE" } } };
  const { status, stdout } = check(scratch({ "a.ktr": ktr([readCsv("${FILE}")], { info }) }), "a.ktr");
  expect([status, stdout]).toEqual([0, expect.stringMatching(/warning: Read: .* must set \$\{FILE\}/)]);
});

test("a variable's value is followed to the flow that it names, and to a variable that is not set", () => {
  const folder = scratch({
    "a.kjb": kjb([{ name: "Load", type: "TRANS", filename: "${FILE}" }]),
    "a.ktr": ktr([readCsv("${FILE}")], { info: { parameters: { parameter: { name: "NAME" } } } }),
  });
  const nested = ["--var", "FILE=${NAME}"];
  expect(check(folder, "a.kjb", ...nested, "--var", "NAME=lost.ktr").stdout).toMatch(/warning: Load: .*lost.ktr/);
  const { status, stdout } = check(folder, "a.ktr", ...nested);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/must set \$\{NAME\}/)]);
});

test("sources are looked at only with --connect", () => {
  const folder = scratch({ "b.transform.yaml": flow, "x.csv": "id\n1" });
  const blind = check(folder, "b.transform.yaml", "--var", "NAME=x");
  expect([blind.status, blind.stderr]).toEqual([
    0,
    expect.stringContaining("2 steps can be checked only with --connect"),
  ]);
  expect(JSON.parse(check(folder, "b.transform.yaml", "--var", "NAME=x", "--connect", "--json").stdout)).toMatchObject([
    { line: 8, step: "Keep", range: [0, 6], message: expect.stringContaining("amount") },
  ]);
});

test("a flow that a job would not find is a warning", () => {
  const job = `samovar: 1
entries:
  - { name: Start, type: start }
  - { name: Load, type: transformation, file: lost.transform.yaml }
hops: [{ from: Start, to: Load }]`;
  const { status, stdout } = check(scratch({ "a.job.yaml": job }), "a.job.yaml");
  expect([status, stdout]).toEqual([0, expect.stringMatching(/^a.job.yaml:4: warning: Load: .*lost.transform.yaml/)]);
});

test("a variable that a used connection or an alert needs is named if it has no value", () => {
  const folder = scratch({
    "samovar.yaml": `samovar: 1
connections:
  shop: { type: sqlite, file: "\${SHOP_FILE}" }
  unused: { type: sqlite, file: "\${UNUSED_FILE}" }
alerts: [{ on: [failure], webhook: "\${ALERT_URL}" }]`,
    "a.job.yaml": `samovar: 1
entries: [{ name: Start, type: start }, { name: Load, type: transformation, file: b.transform.yaml }]
hops: [{ from: Start, to: Load }]`,
    "b.transform.yaml": "samovar: 1\nsteps: [{ name: Read, type: table-input, connection: shop, sql: SELECT 1 }]",
  });
  expect(check(folder, "a.job.yaml").stdout.trim().split("\n")).toEqual([
    'a.job.yaml: warning: The connection "shop" needs the variable ${SHOP_FILE}, which has no value here',
    "a.job.yaml: warning: An alert needs the variable ${ALERT_URL}, which has no value here",
  ]);
  expect(check(folder, "a.job.yaml", "--var", "SHOP_FILE=a", "--var", "ALERT_URL=b").stdout).toBe("");
});

test("a run whose output's connection lacks a variable could not start", () => {
  const cwd = scratch({
    "a.transform.yaml": `samovar: 1
connections: { shop: { type: sqlite, file: "\${SHOP_FILE}" } }
steps:
  - { name: Rows, type: generate-rows, fields: [{ name: a, value: x }] }
  - { name: Load, type: table-output, connection: shop, table: t, createTable: true }
hops: [{ from: Rows, to: Load }]`,
  });
  const { status, stderr } = samovar(["run", "a.transform.yaml"], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringContaining("${SHOP_FILE} is not defined")]);
});
