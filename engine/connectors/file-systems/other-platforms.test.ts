import fs, { readdirSync, readFileSync } from "node:fs";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const systemLocks = createRequire(import.meta.url)("fs-native-extensions");
const failure = (code, path) => Object.assign(new Error(code), { code, path });

/** Makes a function of node:fs fail where another system would. Gives the spy. */
function refuse(name, isRefused, code = "EPERM") {
  const real = fs[name];
  const spy = vi.spyOn(fs, name).mockImplementation((...given) => {
    if (isRefused(...given)) throw failure(code, given[0]);
    return real(...given);
  });
  syncBuiltinESMExports();
  return spy;
}

const isOpen = (path) =>
  readdirSync("/proc/self/fd")
    .map((each) => `/proc/self/fd/${each}`)
    .some((link) => fs.existsSync(link) && fs.readlinkSync(link) === path);

afterEach(() => {
  vi.restoreAllMocks();
  syncBuiltinESMExports();
});

const input = { fields: { a: "text" }, rows: [["Report"], ["report"]] };

describe.for(["win32", "darwin"])("where letter case does not count: %s", (platform) => {
  test("no file takes the place of one that differs only in case", async () => {
    vi.spyOn(process, "platform", "get").mockReturnValue(platform);
    const files = { "in/a/Report.csv": "one", "in/b/report.csv": "two" };
    const move = (existing) =>
      runEntry("move-files", { file: "in/**/*.csv", to: "out", flatten: true, existing }, { files });
    expect((await move("replace")).error).toContain("Two files would both become");
    expect(readdirSync(join((await move("number")).folder, "out")).sort()).toEqual(["Report.csv", "report_2.csv"]);
    const written = await runStep("text-file-output", { file: "*.csv", fileField: "a" }, { input });
    expect(written.error.message).toContain("would be written twice");
  });
});

test("a drive's root, which Windows refuses to make, can be written to", async () => {
  const folder = scratch({ "in/a.csv": "a" });
  refuse("mkdirSync", (path) => path === folder);
  await runStep("text-file-output", { file: "out.csv" }, { input, folder });
  await runEntry("move-files", { file: "in/a.csv", to: "." }, { folder });
  expect((await runEntry("create-folder", { folder }, { folder })).outcome).toBe("success");
  expect(readdirSync(folder).sort()).toEqual(["a.csv", "in", "out.csv"]);
});

test.skipIf(process.platform !== "linux").for([
  ["parquet", "parquet", 200_000],
  ["text-file", "csv", 200_000],
  ["json", "jsonl", 50_000],
  ["excel", "xlsx", 20_000],
])("a %s file is closed before it is replaced, read to its end or not", async ([kind, ending, count]) => {
  const rename = refuse("renameSync", (from, to) => isOpen(from) || isOpen(to));
  const folder = scratch();
  const copy = (source) =>
    runTestFlow(
      `{ samovar: 1, name: a, steps: [{ name: in, ${source} }, { name: out, type: ${kind}-output, file: a.${ending} }], hops: [{ from: in, to: out }] }`,
      { folder },
    );
  const read = `type: ${kind}-input, file: a.${ending}`;
  for (const source of [`type: generate-rows, count: ${count}, numberField: n`, `${read}, limit: 5`, read])
    expect((await copy(source)).error).toBeUndefined();
  expect(rename.mock.calls.filter(([, to]) => to === join(folder, `a.${ending}`))).toHaveLength(3);
});

test("without the system's locks, runs still take turns", async () => {
  const tryLock = vi.spyOn(systemLocks, "tryLock").mockImplementation(() => {
    throw failure("ENOLCK");
  });
  const folder = scratch();
  await Promise.all(
    [1, 2, 3].map(() => runStep("text-file-output", { file: "o.csv", append: true }, { input, folder })),
  );
  expect([readdirSync(folder), readFileSync(join(folder, "o.csv"), "utf8")]).toEqual([
    ["o.csv"],
    `a\n${"Report\nreport\n".repeat(3)}`,
  ]);
  expect(tryLock).toHaveBeenCalled();
});

test("between two disks, a move keeps the file's time and permissions", async () => {
  const folder = scratch({ "in/a.csv": "a" });
  const [from, to] = [join(folder, "in", "a.csv"), join(folder, "out", "a.csv")];
  fs.utimesSync(from, 1000, 1000);
  fs.chmodSync(from, 0o444);
  const rename = refuse("renameSync", (path) => path === from, "EXDEV");
  await runEntry("move-files", { file: "in/a.csv", to: "out" }, { folder });
  const { mtimeMs, mode } = fs.statSync(to);
  expect([readFileSync(to, "utf8"), mtimeMs, mode & 0o777, readdirSync(join(folder, "in"))]).toEqual([
    "a",
    1_000_000,
    0o444,
    [],
  ]);
  expect(rename).toHaveBeenCalledWith(from, to);
});
