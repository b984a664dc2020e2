import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { runTestJob } from "../../testing/jobs.ts";
import { runTestFlow } from "../../testing/run.ts";

const files = { "out.csv": "old\n" };

/** Small rows go straight on, and the others through a group. */
const flow = (target, { hop = "", group = "disabled: true,", step = "" } = {}) => `samovar: 1
connections: { db: { type: sqlite, file: db.sqlite } }
steps:
  - { name: Rows, type: generate-rows, count: 3, numberField: n }
  - { name: Small, type: filter, condition: n < 3 }
  - { name: Mend, type: dummy, ${step} }
  - { name: After, type: dummy }
  - { name: All, type: dummy }
  - { name: Target, ${target} }
hops:
  - { from: Rows, to: Small }
  - { from: Small, to: All }
  - { from: Small, output: "false", to: Mend }
  - { from: Mend, to: After }
  - { from: After, to: All, ${hop} }
  - { from: All, to: Target }
groups: [{ name: Large ones, ${group} steps: [Mend] }]
`;

const TO_FILE = "type: text-file-output, file: out.csv";
const TO_TABLE = "type: table-output, connection: db, table: t, createTable: true";
const written = ({ folder }) => readFileSync(join(folder, "out.csv"), "utf8");

test.each([
  [TO_FILE, "replaces the file"],
  [`${TO_TABLE}, existingRows: replace`, "replaces the table"],
  ["type: delete, connection: db, table: t, keys: [{ field: n, column: n }]", "deletes rows"],
  ["type: rows-to-parent", "hands its rows to another flow"],
])("rows that a disabled group holds back refuse the run of %s", async (target, loss) => {
  const run = await runTestFlow(flow(target), { files });
  expect(run).toMatchObject({ status: "failure", started: false });
  expect(run.error.message).toContain(
    `No rows come from "After", as the group "Large ones" is disabled, and this step ${loss}`,
  );
  expect(written(run)).toBe("old\n");
});

test("the flow runs once the hop is disabled too, and with a warning where nothing is lost", async () => {
  const meant = await runTestFlow(flow(TO_FILE, { hop: "disabled: true" }), { files });
  expect([meant.problems, written(meant)]).toEqual([[], "n\n1\n2\n"]);
  const adding = await runTestFlow(flow(TO_TABLE));
  expect(adding).toMatchObject({ status: "success", problems: [{ severity: "warning", step: "All" }] });
});

test("a single disabled step refuses the same runs, unless a hop before or after it is disabled too", async () => {
  const single = { group: "", step: "disabled: true" };
  const replacing = `${TO_TABLE}, existingRows: replace`;
  const refused = await runTestFlow(flow(replacing, single));
  expect(refused.error.message).toContain('as "Mend" is disabled, and this step replaces the table');
  const cutOff = flow(replacing, single).replace("to: Mend }", "to: Mend, disabled: true }");
  for (const meant of [flow(TO_TABLE, single), flow(replacing, { ...single, hop: "disabled: true" }), cutOff])
    expect(await runTestFlow(meant)).toMatchObject({ status: "success", problems: [] });
});

test("an output that a disabled group cuts off is a warning", async () => {
  const run = await runTestFlow(flow(TO_FILE).replace("  - { from: Small, to: All }\n", ""), { files });
  expect([run.status, written(run)]).toEqual(["success", "old\n"]);
  expect(run.problems).toEqual([
    { severity: "warning", step: "Target", message: 'It does not run, as the group "Large ones" is disabled' },
  ]);
});

test("a table is not emptied while a disabled group has one of its writers", async () => {
  const { error } = await runTestFlow(`samovar: 1
connections: { db: { type: sqlite, file: db.sqlite } }
steps:
  - { name: Rows, type: generate-rows, count: 3, numberField: n }
  - { name: First, ${TO_TABLE}, existingRows: replace }
  - { name: Second, ${TO_TABLE} }
hops: [{ from: Rows, to: First }, { from: Rows, to: Second }]
groups: [{ name: More, disabled: true, steps: [Second] }]`);
  expect(error.message).toContain('This step empties t, and "Second" would not fill it');
});

test("nor is a file replaced by a step that waits for a disabled group's work", async () => {
  const waiting = flow(`${TO_FILE}, waitFor: [After]`, { hop: "disabled: true" });
  expect((await runTestFlow(waiting)).error.message).toContain('let "Target" not wait for "After"');
});

const job = (last) =>
  parseFlow(
    `samovar: 1
entries:
  - { name: Start, type: start, parallel: true }
  - { name: North, type: write-file, file: north }
  - { name: South, type: write-file, file: south }
  - { name: Last, ${last} }
hops: [{ from: Start, to: North }, { from: Start, to: South }, { from: North, to: Last }, { from: South, to: Last }]
groups: [{ name: Southern, disabled: true, steps: [South] }]`,
    "test.job.yaml",
  ).flow;

test("a job says where a disabled group ends a branch, and no join goes on without that", async () => {
  const ended = await runTestJob(job("type: write-file, file: last"));
  expect(ended.status).toBe("success");
  expect(ended.log).toContain('The branch to "South" ends here, as the group "Southern" is disabled');
  const joined = await runTestJob(job("type: join"));
  expect(joined.status).toBe("failure");
  expect(joined.log).toContain('It would go on without "South"');
});

test("a file has only the group disabled, and names each of its steps once", () => {
  const saved = (text) => formatFlow(parseFlow(text, "a.transform.yaml").flow);
  expect(saved(flow(TO_FILE)).match(/disabled/g)).toHaveLength(1);
  expect(saved(flow(TO_FILE, { step: "disabled: true" })).match(/disabled/g)).toHaveLength(2);
  expect(() => saved(flow(TO_FILE).replace("[Mend]", "[Gone]"))).toThrow(
    'The group has "Gone", which is not among the steps',
  );
  expect(() => saved(flow(TO_FILE).replace("[Mend]", "[Mend, Mend]"))).toThrow(
    '"Mend" is in the group "Large ones" already',
  );
});
