import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { runStep, runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const windows = vi.hoisted(() => ({ refusesOpenFiles: false, driveRoot: "", platform: undefined }));

vi.mock("node:fs", async (original) => {
  const fs = await original();
  const refuse = (path) => {
    throw Object.assign(new Error("EPERM"), { code: "EPERM", path });
  };
  const isOpen = (path) =>
    fs
      .readdirSync("/proc/self/fd")
      .some((each) => fs.existsSync(`/proc/self/fd/${each}`) && fs.readlinkSync(`/proc/self/fd/${each}`) === path);
  return {
    ...fs,
    mkdirSync: (path, options) => (path === windows.driveRoot ? refuse(path) : fs.mkdirSync(path, options)),
    renameSync: (from, to) =>
      windows.refusesOpenFiles && [from, to].some(isOpen) ? refuse(to) : fs.renameSync(from, to),
  };
});

vi.mock("./local/names.ts", async (original) => {
  const names = await original();
  return { ...names, nameKey: (path) => names.nameKey(path, windows.platform) };
});

// As on Alpine Linux, for which the library has no binary.
vi.mock("../../base/on-first-use.ts", async (original) => {
  const { onFirstUse } = await original();
  return { onFirstUse: (name) => onFirstUse(name === "fs-native-extensions" ? "not-installed" : name) };
});

afterEach(() => Object.assign(windows, { refusesOpenFiles: false, driveRoot: "", platform: undefined }));

const input = { fields: { a: "text" }, rows: [["Report"], ["report"]] };

describe.for(["win32", "darwin"])("where letter case does not count: %s", (platform) => {
  test("no file takes the place of one that differs only in case", async () => {
    windows.platform = platform;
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
  const folder = (windows.driveRoot = scratch({ "in/a.csv": "a" }));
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
  windows.refusesOpenFiles = true;
  const folder = scratch();
  const copy = (source) =>
    runTestFlow(
      `{ samovar: 1, name: a, steps: [{ name: in, ${source} }, { name: out, type: ${kind}-output, file: a.${ending} }], hops: [{ from: in, to: out }] }`,
      { folder },
    );
  const read = `type: ${kind}-input, file: a.${ending}`;
  for (const source of [`type: generate-rows, count: ${count}, numberField: n`, `${read}, limit: 5`, read])
    expect((await copy(source)).error).toBeUndefined();
});

test("without the system's locks, runs still take turns", async () => {
  const folder = scratch();
  await Promise.all(
    [1, 2, 3].map(() => runStep("text-file-output", { file: "o.csv", append: true }, { input, folder })),
  );
  expect([readdirSync(folder), readFileSync(join(folder, "o.csv"), "utf8")]).toEqual([
    ["o.csv"],
    `a\n${"Report\nreport\n".repeat(3)}`,
  ]);
});
