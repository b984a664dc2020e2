import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runStep } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";

const texts = (values) => ({ fields: { a: "text" }, rows: values.map((value) => [value]) });
const namesIn = (folder) => readdirSync(folder).sort();

describe("split output", () => {
  const split = (rows, folder, settings = {}, type = "text-file-output") =>
    runStep(type, { file: "o.csv", splitRows: 2, ...settings }, { input: texts(Array(rows).fill("x")), folder });

  test.for([
    ["text-file-output", "csv.gz"],
    ["json-output", "json"],
    ["xml-output", "xml"],
    ["excel-output", "xlsx"],
    ["parquet-output", "parquet"],
  ])("%s removes an earlier run's further parts, and nothing else", async ([type, ending]) => {
    const others = ["o_01", "o_2024", "o_old"].map((name) => `${name}.${ending}`);
    const folder = scratch(Object.fromEntries(others.map((name) => [name, "mine"])));
    await split(5, folder, { file: `o.${ending}` }, type);
    writeFileSync(join(folder, `o_3.${ending}`), "mine");
    await split(2, folder, { file: `o.${ending}` }, type);
    expect(namesIn(folder)).toEqual([`o_0.${ending}`, `o_3.${ending}`, ...others].sort());
  });

  test("each name from a field has its own parts, and no rows leave no parts", async () => {
    const [named, empty] = [scratch(), scratch()];
    for (const rows of [5, 1]) await split(rows, named, { file: "*.csv", fileField: "a" });
    for (const rows of [5, 0]) await split(rows, empty, { noRows: "none" });
    expect([namesIn(named), namesIn(empty)]).toEqual([["x_0.csv"], []]);
  });

  test("a further part that someone else made or changed stops the run, with two fixes", async () => {
    const folder = scratch();
    await split(5, folder);
    writeFileSync(join(folder, "o_1.csv"), "edited");
    const { error } = await split(1, folder);
    expect(error.message).toContain("o_1.csv would be taken for a further part");
    expect(readFileSync(join(folder, "o_0.csv"), "utf8")).toBe("a\nx\nx\n");
    await split(1, folder, error.fixes[1].settings);
    expect(namesIn(folder)).toHaveLength(3);
    await split(1, folder, error.fixes[0].settings);
    expect(namesIn(folder)).toEqual(["o_0.csv"]);
  });

  test("parts that are appended to, or that hold other sheets, are never removed", async () => {
    const [appended, shared] = [scratch(), scratch()];
    for (const rows of [5, 1]) await split(rows, appended, { append: true });
    for (const rows of [5, 1]) await split(rows, shared, { file: "o.xlsx", existing: "sheet" }, "excel-output");
    expect([namesIn(appended).length, namesIn(shared).length]).toEqual([3, 3]);
  });

  test("runs at once leave the parts of one of them", async () => {
    const folder = scratch();
    const write = (letter, rows) =>
      runStep(
        "text-file-output",
        { file: "o.csv", splitRows: 1, header: false },
        { input: texts(Array(rows).fill(letter)), folder },
      );
    const results = await Promise.all([write("a", 9), write("b", 4), write("c", 6)]);
    expect(results.map(({ status }) => status)).toEqual(["success", "success", "success"]);
    const all = namesIn(folder).map((name) => readFileSync(join(folder, name), "utf8").trim());
    expect(["a".repeat(9), "b".repeat(4), "c".repeat(6)]).toContain(all.join(""));
  });
});

describe("a name from a field", () => {
  const longest = "é".repeat(125);

  test.for(["text-file-output", "json-output", "excel-output"])(
    "that no file can have fails only its row in %s",
    async (type) => {
      const folder = scratch({ "folder.xlsx/a": "" });
      const input = texts(["x".repeat(300), "good", "é".repeat(130), longest, "a/b", "", null, "folder"]);
      const { rows, rejected } = await runStep(type, { file: "*.xlsx", fileField: "a" }, { input, folder });
      expect(rows.flat()).toEqual(["good", longest]);
      expect([rejected[0], rejected[5]]).toEqual([
        expect.stringContaining("is too long"),
        'a "folder" names a folder, not a file',
      ]);
      expect(namesIn(folder)).toEqual(["folder.xlsx", "good.xlsx", `${longest}.xlsx`]);
    },
  );

  test("as a whole path too", async () => {
    const folder = scratch({ file: "" });
    const input = texts(["s3://bucket/a.csv", "file/a.csv", "new/", "a\0b", `${"d/".repeat(20_000)}a`, "out/a.csv"]);
    const { rows, rejected } = await runStep("text-file-output", { fileField: "a" }, { input, folder });
    expect([rows, rejected.length, namesIn(folder)]).toEqual([[["out/a.csv"]], 5, ["file", "out"]]);
  });

  test("is not blamed for the rest of the path", async () => {
    const options = { input: texts(["a"]), files: { file: "" } };
    const { error } = await runStep("text-file-output", { file: "file/*.csv", fileField: "a" }, options);
    expect(error.message).toContain("which is not a folder");
  });
});
