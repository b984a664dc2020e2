import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const replace = (folder, file) => renameSync(join(folder, `new-${file}`), join(folder, file));
const rewrite = (folder, file) => writeFileSync(join(folder, file), readFileSync(join(folder, `new-${file}`)));

const changes = { rename: replace, "rewrite in place": rewrite };

/** A folder with two versions of a file. Each row's `v` says which it is from. */
async function twoVersions(kind, file, count, values = ["old", "new"]) {
  const folder = scratch();
  for (const [index, name] of [file, `new-${file}`].entries()) {
    const fields = { n: "integer", v: typeof values[index] === "number" ? "integer" : "text" };
    const rows = Array.from({ length: count }, (_, row) => [(row * 7919) % 1_000_003, values[index]]);
    await runStep(`${kind}-output`, { file: name }, { input: { fields, rows }, folder });
  }
  return folder;
}

const read = (kind, file, options) =>
  runTestFlow(`{ samovar: 1, name: a, steps: [{ name: in, type: ${kind}-input, file: ${file} }] }`, options);

describe.for([
  ["text-file", "a.csv"],
  ["text-file", "a.csv.gz"],
  ["json", "a.jsonl"],
  ["xml", "a.xml"],
  ["excel", "a.xlsx"],
  ["parquet", "a.parquet"],
])("%s input of %s", ([kind, file]) => {
  test.for(Object.entries(changes))("gives one version's rows or fails, after a %s in mid-run", async ([, change]) => {
    const count = 12_000;
    const folder = await twoVersions(kind, file, count);
    const seen = [];
    function rows(batch) {
      if (seen.length === 0) change(folder, file);
      for (let row = 0; row < batch.length; row++) seen.push(batch.column(1).get(row));
    }
    const { error } = await read(kind, file, { folder, batchRows: 256, threads: 1, taps: new Map([["in", { rows }]]) });
    expect(new Set(seen)).toEqual(new Set(["old"]));
    if (error) expect(error.message).toContain(`${file} was changed or replaced while the run was reading it`);
    else expect(seen).toHaveLength(count);
  });

  test("reads a version that came after planning only if the same fields are found in it", async () => {
    async function outcome(values) {
      const folder = await twoVersions(kind, file, 3, values);
      async function ask(_, look) {
        const answer = await look();
        replace(folder, file);
        return answer;
      }
      const result = await read(kind, file, { folder, ask });
      return result.error?.message ?? result.rows("in")[0][1];
    }
    expect(await outcome([1, 2])).toBe(2);
    expect(await outcome([1, "x"])).toContain(`${file} has changed since the run began`);
  });
});

test.for(Object.entries(changes))("threads read the main thread's version, or fail, after a %s", async ([, change]) => {
  const folder = await twoVersions("text-file", "a.csv", 30_000);
  const seen = new Set();
  function rows(batch) {
    if (seen.size === 0) change(folder, "a.csv");
    for (let row = 0; row < batch.length; row++) seen.add(batch.column(1).get(row));
  }
  const options = { folder, batchRows: 16, threads: 3, taps: new Map([["in", { rows }]]) };
  const { error, log } = await read("text-file", "a.csv", options);
  expect(log).toContain("3 threads");
  expect([...seen]).toEqual(["old"]);
  if (error || change === rewrite) expect(error.message).toContain("a.csv was changed or replaced");
});
