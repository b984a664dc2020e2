import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseFlow } from "../../storage/repositories/flow-file.ts";
import { startHttp } from "../../testing/network-servers.mjs";
import { scratch } from "../../testing/scratch.ts";
import { Previewer } from "./previewer.ts";
import { Scan } from "./scan.ts";

const orders = ["id,shop", ...Array.from({ length: 3000 }, (_, row) => `${row === 2500 ? "x" : row + 1},s${row % 3}`)];
const read = `{ name: Read, type: text-file-input, file: orders.csv, fields: [{ name: id, type: integer }, { name: shop }] }`;

/** Scans the table that a preview of ten rows shows. */
function designer(steps, hops = []) {
  const folder = scratch({ "orders.csv": orders.join("\n") });
  const { flow } = parseFlow(`samovar: 1\nsteps: [${steps}]\nhops: [${hops.join()}]`, "a.transform.yaml");
  const draft = { file: join(folder, "a.transform.yaml"), flow };
  async function scan(subject, request = { kind: "profile" }, options = {}) {
    const { tables } = await new Previewer().preview(draft, subject.step, 10, subject.hopTo);
    const { port, fields } = tables.find((table) => table.port === (subject.port ?? "main"));
    return new Scan().read(draft, { port, fields, ...subject }, request, options);
  }
  return { folder, scan };
}

test("a scan covers all rows, writes nothing on any thread, and says what failed or was not run", async () => {
  const script = `{ name: Script, type: javascript, script: "var kept = id; if (id > 2900) createFolder('made')", fields: [{ name: kept, type: integer }] }`;
  const { folder, scan } = designer(
    [read, script, "{ name: Write, type: text-file-output, file: out.csv }"],
    ["{ from: Read, to: Script }", "{ from: Script, to: Write }"],
  );
  const scanned = await scan({ step: "Write" });
  expect(scanned).toMatchObject({ rows: 2999, failed: [{ step: "Read", rows: 1 }], notRun: ["Write"] });
  expect(scanned.answer).toMatchObject([{ distinct: 2999, range: ["1", "3000"] }, { distinct: 3 }, { nulls: 0 }]);
  expect(await scan({ step: "Write" }, undefined, { alwaysThreaded: true, batchRows: 100 })).toEqual(scanned);
  expect(readdirSync(folder)).toEqual(["orders.csv"]);
  expect((await scan({ step: "Read", port: "rejected" })).answer[0].range).toEqual(["x", "x"]);
});

test("rows that are dealt among hops are dealt as in a run", async () => {
  const { scan } = designer(
    [read.replace("type:", "roundRobin: true, type:"), "{ name: A, type: dummy }", "{ name: B, type: dummy }"],
    ["{ from: Read, to: A }", "{ from: Read, to: B }"],
  );
  const subjects = [{ step: "Read" }, { step: "Read", hopTo: "A" }, { step: "Read", hopTo: "B" }, { step: "B" }];
  const counts = await Promise.all(subjects.map(async (subject) => (await scan(subject)).rows));
  expect(counts).toEqual([2999, 1500, 1499, 1499]);
});

test("an API is asked for all its pages, where a preview takes a few", async () => {
  const { url } = await startHttp((request, response) => {
    const page = Number(/page=(\d+)/.exec(request.url)?.[1] ?? 1);
    response.end(JSON.stringify(page > 8 ? [] : [{ id: page }]));
  });
  const settings = `url: "${url}", paging: page, firstNumber: 1, format: json, fields: [{ name: id, type: integer }]`;
  expect((await designer([`{ name: Api, type: rest, ${settings} }`]).scan({ step: "Api" })).rows).toBe(8);
});

test("the rows of a bar are found beyond the sample, up to a thousand", async () => {
  const { scan } = designer([read]);
  const matches = async (test) => (await scan({ step: "Read" }, { kind: "rows", where: { column: 0, test } })).answer;
  expect(await matches({ above: 2999 })).toMatchObject({
    rows: [{ values: [3000, "s2"], source: "orders.csv line 3001" }],
    hasMore: false,
  });
  expect(await matches({ from: 1 })).toMatchObject({ rows: { length: 1000 }, hasMore: true });
});

test("a scan that is stopped, or whose fields have changed, gives no figures", async () => {
  const { scan } = designer([read, "{ name: Many, type: generate-rows, count: 1000000000000, numberField: n }"]);
  await expect(scan({ step: "Many" }, undefined, { signal: AbortSignal.timeout(300), threads: 1 })).rejects.toThrow();
  await expect(scan({ step: "Read", fields: [] })).rejects.toThrow("The fields have changed");
});
