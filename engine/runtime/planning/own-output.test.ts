import { expect, test } from "vitest";
import { runTestFlow } from "../../testing/run.ts";

const run = (read, write, names) =>
  runTestFlow(
    `samovar: 1
steps:
  - { name: Read, type: text-file-input, ${read} }
  - { name: Pass, type: dummy }
  - { name: Write, type: text-file-output, ${write} }
hops: [{ from: Read, to: Pass }, { from: Pass, to: Write }]
`,
    { files: Object.fromEntries(names.map((name) => [name, "id,amount\n1,10\n"])) },
  );

test.for([
  ['file: "w_*.csv"', "file: w_all.csv", "w_all.csv"],
  ['file: "w_*.csv"', "file: w_all, extension: .csv, append: true", "w_all.csv"],
  ['files: [{ path: ., match: "w.*" }]', "file: w_all.csv", "w_all.csv"],
  ['file: "w_*.csv"', "file: w_all.csv, stamp: _yyyyMMdd", "w_all_20200131.csv"],
  ['file: "w_*.csv"', "file: w_all.csv, splitRows: 5", "w_all_0.csv"],
  ['file: "w_*.csv"', 'file: "w_for_*.csv", fileField: id', "w_for_1.csv"],
])("%s does not read what %s wrote", async ([read, write, earlier]) => {
  expect((await run(read, write, ["w_1.csv"])).error).toBeUndefined();
  expect((await run(read, write, ["w_1.csv", earlier])).error.message).toContain(`takes ${earlier}, which "Write"`);
});

test.for([
  ["files: [{ path: w_1.csv }, { path: w_all.csv }]", "file: w_all.csv"],
  ['files: [{ path: "w_*.csv", except: w_all.csv }]', "file: w_all.csv"],
  ['file: "w_a*.csv"', "file: w_all.csv"],
  ['file: "w_*.csv"', "file: w.csv"],
])("%s may go to %s", async ([read, write]) => {
  expect((await run(read, write, ["w_1.csv", "w_all.csv"])).error).toBeUndefined();
});
