import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { runStep, runTestFlow } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";

const texts = (...values) => ({ fields: { a: "text" }, rows: values.map((value) => [value]) });
const contents = (folder, encoding = "utf8") =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), encoding)]));

async function write(input, settings = {}, options = {}) {
  const result = await runStep("text-file-output", { file: "out.csv", ...settings }, { input, ...options });
  const files = contents(result.folder);
  return { ...result, files, text: files["out.csv"] };
}

test("numbers are written with every digit and no exponent", async () => {
  const input = {
    fields: { d: "decimal", f: "float" },
    rows: [
      ["123456.123456789012", 3.14],
      [null, 55487400],
    ],
  };
  expect((await write(input)).text).toBe("d,f\n123456.123456789012,3.14\n,55487400\n");
});

test("a number or date that holds the separator is quoted", async () => {
  const input = { fields: { n: "decimal", d: "date" }, rows: [["1204.5", "2024-01-31"]] };
  const fields = [
    { name: "n", mask: "#,##0.00" },
    { name: "d", mask: "MMM d, yyyy" },
  ];
  expect((await write(input, { fields, header: false })).text).toBe('"1,204.50","Jan 31, 2024"\n');
  expect((await write(input, { separator: "-", header: false })).text).toBe('1204.5-"2024-01-31"\n');
});

test("text is guarded for a spreadsheet, and left alone for a program", async () => {
  const input = {
    fields: { a: "text", n: "integer" },
    rows: [
      ["=1+1", -1],
      ["@x", 2],
    ],
  };
  expect((await write(input, { guardFormulas: false })).text).toBe("a,n\n=1+1,-1\n@x,2\n");
  expect((await write(input, { guardFormulas: true })).text).toBe("a,n\n'=1+1,-1\n'@x,2\n");
});

test("a value that the file cannot hold fails its row", async () => {
  const bare = await write(texts("x", "a,b", "y"), { quote: "" });
  expect([bare.text, bare.rejected]).toEqual(["a\nx\ny\n", [expect.stringContaining('a "a,b" holds the separator')]]);
  const narrow = await write(texts("😀", "wide"), { format: "fixed", fields: [{ name: "a", width: 3 }] });
  expect([narrow.text, narrow.rejected]).toEqual(["a  \n😀  \n", ['a "wide" is wider than 3 characters']]);
  const latin = await write(texts("é€", "日本"), { encoding: "windows-1252" });
  expect(contents(latin.folder, "latin1")["out.csv"]).toBe("a\n\xe9\x80\n");
  expect(latin.rejected).toEqual(['a "日本" has characters that windows-1252 lacks']);
  expect((await write(texts("é", "€"), { encoding: "ISO-8859-1" })).rejected).toEqual([expect.stringContaining("€")]);
});

test.each([7, 8192])("197 rows split every 100 give files of 100 and 97, in batches of %i", async (batchRows) => {
  const { files } = await write(texts(...Array(197).fill("x")), { splitRows: 100 }, { batchRows });
  expect(files).toEqual({ "out_0.csv": `a\n${"x\n".repeat(100)}`, "out_1.csv": `a\n${"x\n".repeat(97)}` });
});

test("a value cannot lead a file out of its folder", async () => {
  const { files, rejected } = await write(
    texts("x", "../y", null, "x"),
    { file: "*.csv", fileField: "a" },
    { batchRows: 1 },
  );
  expect([files, rejected.length]).toEqual([{ "x.csv": "a\nx\nx\n" }, 2]);
});

test("the log names the file of a value that has no rows any more", async () => {
  const settings = { file: "*.csv", fileField: "a" };
  const { folder } = await runStep("text-file-output", settings, { input: texts("n", "s") });
  for (const name of ["n.csv", "s.csv"]) utimesSync(join(folder, name), 1, 1);
  const { log } = await runStep("text-file-output", settings, { input: texts("n"), folder });
  expect(String(log)).toContain(`stay as they are: ${join(folder, "s.csv")}`);
});

test("the run's start goes before the ending", async () => {
  expect(Object.keys((await write(texts("x"), { file: "out.csv.gz", stamp: "_yyyyMMdd" })).files)[0]).toMatch(
    /^out_\d{8}\.csv\.gz$/,
  );
});

test("appending writes one header, and ends an open last line", async () => {
  const appended = async (before) => (await write(texts("x"), { append: true }, { files: before })).files;
  expect(await appended({})).toEqual({ "out.csv": "a\nx\n" });
  expect(await appended({ "out.csv": "" })).toEqual({ "out.csv": "a\nx\n" });
  expect(await appended({ "out.csv": "a\nold" })).toEqual({ "out.csv": "a\nold\nx\n" });
  const { folder } = await write(texts("x"), { file: "out.gz", append: true });
  await write(texts("y"), { file: "out.gz", append: true }, { folder });
  expect(gunzipSync(readFileSync(join(folder, "out.gz"))).toString()).toBe("a\nx\ny\n");
});

test("text is fitted to its length on request, and null too where the field is listed", async () => {
  const input = { ...texts("x", "long", null), fields: [{ name: "a", type: "text", length: 2 }] };
  expect((await write(input)).text).toBe("a\nx\nlong\n\n");
  expect((await write(input, { fitLengths: true })).text).toBe("a\nx \nlo\n\n");
  expect((await write(input, { fitLengths: true, fields: [{ name: "a", length: 2 }] })).text).toBe("a\nx \nlo\n  \n");
});

test("with no rows", async () => {
  expect((await write(texts())).files).toEqual({ "out.csv": "a\n" });
  expect((await write(texts(), { noRows: "empty" })).files).toEqual({ "out.csv": "" });
  expect((await write(texts(), { noRows: "none" })).files).toEqual({});
});

const copying = (...outputs) => `
samovar: 1
name: copy
steps:
  - { name: Read, type: text-file-input, file: in.csv, fields: [{ name: n, type: integer }] }
${outputs.map((more, index) => `  - { name: Write${index}, type: text-file-output, file: out.csv, ${more} }`).join("\n")}
hops:
${outputs.map((_, index) => `  - { from: Read, to: Write${index} }`).join("\n")}
`;

test.each(["append: false", "append: true"])("a failed run leaves the file as it was (%s)", async (more) => {
  const files = { "in.csv": `n\n${"1\n".repeat(500)}x\n`, "out.csv": "before\n" };
  const { status, folder } = await runTestFlow(copying(more), { files, batchRows: 1, threads: 1 });
  expect([status, contents(folder)]).toEqual(["failure", files]);
});

test("two steps may append to one file, but not both replace it", async () => {
  const files = { "in.csv": "n\n1\n" };
  expect(contents((await runTestFlow(copying("append: true", "append: true"), { files })).folder)["out.csv"]).toBe(
    "n\n1\n1\n",
  );
  expect((await runTestFlow(copying("header: true", "header: true"), { files })).error.message).toContain(
    "would be written twice",
  );
});

test.skipIf(process.platform === "win32")("a replaced file keeps its permissions and its links", async () => {
  const folder = scratch({ "real.csv": "old" });
  chmodSync(join(folder, "real.csv"), 0o600);
  symlinkSync("real.csv", join(folder, "out.csv"));
  expect((await write(texts("x"), {}, { folder })).files["real.csv"]).toBe("a\nx\n");
  expect([
    lstatSync(join(folder, "out.csv")).isSymbolicLink(),
    statSync(join(folder, "real.csv")).mode & 0o777,
  ]).toEqual([true, 0o600]);
});

test("long text is quoted only if it must be, wherever the reason lies", async () => {
  const long = "é long".repeat(200);
  const { text } = await write(texts(long, `${long},`, `\n${long}`, `${long}"`), { header: false });
  expect(text).toBe(`${long}\n"${long},"\n"\n${long}"\n"${long}"""\n`);
});
