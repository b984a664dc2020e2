import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { ZipFile } from "yazl";
import { draftName } from "../../../connectors/file-systems/local/names.ts";
import { REJECTED } from "../../../../shared/flow.ts";
import { flowAround, runStep, runTestFlow } from "../../../testing/run.ts";
import { withPlanContext, alwaysLook } from "../../../runtime/planning/plan-step.ts";
import step from "./text-file-input.ts";

const read = (content, settings = {}, options = {}) =>
  runStep("text-file-input", { file: "a.csv", ...settings }, { files: { "a.csv": content }, ...options });
const errorOf = async (content, settings, options) =>
  (await read(content, settings, { common: { onError: undefined }, ...options })).error.message;
const tableOf = ({ fields, rows, rejected, error }) => ({
  fields: fields?.map(({ name, type }) => `${name} ${type}`),
  rows,
  rejected,
  error,
});

async function zip(entries) {
  const file = new ZipFile();
  for (const [name, content] of Object.entries(entries)) file.addBuffer(Buffer.from(content), name);
  file.end();
  return Buffer.concat(await file.outputStream.toArray());
}

describe("files as people save them", () => {
  const clean = "id,name,price,day\n1,Zoë,1204.50,2024-01-31\n2,Bo,8.00,2024-02-01\n";
  const expected = {
    fields: ["id integer", "name text", "price decimal", "day date"],
    rows: [
      [1, "Zoë", "1204.50", "2024-01-31"],
      [2, "Bo", "8.00", "2024-02-01"],
    ],
    rejected: [],
  };
  const semicolons = clean.replaceAll(",", ";");
  const variants = {
    clean,
    semicolons,
    tabs: clean.replaceAll(",", "\t"),
    bars: clean.replaceAll(",", "|"),
    "spaces after the separators": clean.replaceAll(",", ", "),
    "a sep= line": `sep=~\r\n${clean.replaceAll(",", "~")}`,
    "a title": `Sales, by day\n\n${clean}`,
    "a title as a spreadsheet pads it": `Sales,,,\nPrinted:,2024-03-01,,\n,,,\n${clean}`,
    comments: `# made by hand; don't "edit\n# a, b, c, d\n${clean}`,
    "blank lines": `\n${clean.replaceAll("\n", "\n\n")} \n,,,\n`,
    "trailing separators": clean.replaceAll("\n", ",\n"),
    "trailing separators below the header": clean.replace(/(\d)\n/g, "$1,\n"),
    "spaces after most separators": clean.replaceAll(",", ", ").replace(", Bo", ',"Bo"'),
    "a rule below the header": clean.replace("\n", "\n--,----,-----,---\n"),
    "the end mark of DOS": `${clean}\x1a`,
    CRLF: clean.replaceAll("\n", "\r\n"),
    CR: clean.replaceAll("\n", "\r"),
    "no last line end": clean.trimEnd(),
    "a byte-order mark": `\uFEFF${clean}`,
    "UTF-16 with its mark": Buffer.from(`\uFEFF${clean}`, "utf16le"),
    "all quoted": clean.replace(/[^,\n]+/g, '"$&"'),
    "decimal commas": semicolons.replace("1204.50", "1.204,50").replace("8.00", "8,00"),
    "spaces between thousands": semicolons.replace("1204.50", "1\u00a0204,50").replace("8.00", "8,00"),
    dollars: clean.replace("1204.50", '"$1,204.50"').replace("8.00", "$8.00"),
    euros: semicolons.replace("1204.50", "1.204,50 €").replace("8.00", "8,00 €"),
    "American dates": clean.replace("2024-01-31", "1/31/2024").replace("2024-02-01", "2/1/2024"),
    "British dates": clean.replace("2024-01-31", "31/01/24").replace("2024-02-01", "01/02/24"),
    "month names": clean.replace("2024-01-31", "31-Jan-2024").replace("2024-02-01", '"February 1, 2024"'),
  };
  test.each(Object.entries(variants))("%s", async (_, content) => {
    expect(tableOf(await read(content))).toEqual(expected);
  });

  test("listed fields are found by heading, whatever the case, spacing, order or title", async () => {
    const fields = [
      { name: "order_id", type: "integer" },
      { name: "who", column: "customer" },
    ];
    expect((await read("Report\nCUSTOMER ;other; Order ID\nBo;x;1\n", { fields })).rows).toEqual([[1, "Bo"]]);
    expect(await errorOf("order_id,name\n1,Bo\n", { fields })).toContain(
      'a.csv has no column "customer" (its columns are: order_id, name)',
    );
  });

  test("a first row that may be data is never taken for a title or a header", async () => {
    expect((await read("1,,\n2,a,b\n3,c,d\n")).rows).toEqual([
      [1, null, null],
      [2, "a", "b"],
      [3, "c", "d"],
    ]);
    expect(tableOf(await read("country,2022,2023\nPeru,1,2\n")).fields).toEqual([
      "country text",
      "2022 integer",
      "2023 integer",
    ]);
    expect((await read("# of items,name\nfew,a\nmany,b\n")).rows).toHaveLength(2);
  });

  test("dates or rates over amounts are headings, and a word for no value is not", async () => {
    for (const headings of ["2024-01-31,2024-02-29", "10%,20%"])
      expect((await read(`item,${headings}\nTea,1,2\n`)).rows).toEqual([["Tea", 1, 2]]);
    expect((await read("1,NULL\n2,5\n")).rows).toEqual([
      [1, null],
      [2, 5],
    ]);
  });

  test("commas below a lone heading may be a part of its values", async () => {
    expect((await read("Full name\nSmith, John\nDoe, Jane\n")).rows).toEqual([["Smith, John"], ["Doe, Jane"]]);
    expect((await read("Betrag\n1,5\n2\n2,25\n")).rows).toEqual([["1.5"], ["2"], ["2.25"]]);
    expect((await read("Price list\nname, price\nTea, 2\n")).rows).toEqual([["Tea", 2]]);
  });

  test("a word for no value is null among numbers or dates, and text among text", async () => {
    expect((await read("n,day,country\n1,NULL,NA\nn/a,2024-01-31,US\nN/A,null,DE\n")).rows).toEqual([
      [1, null, "NA"],
      [null, "2024-01-31", "US"],
      [null, null, "DE"],
    ]);
  });

  test.each([
    ["n,m\nkg,a\n1,a\n2,b\n3,c\n", 'n is text only because of "kg"'],
    ["id,amount\n1,450.00 CR\n2,20.50 DR\n", 'amount is text, as "450.00 CR"'],
    ["id,paid\n1,3 Oct 2026\n2,1st Oct 2026\n", 'paid is text, as "1st Oct 2026"'],
    ["ean\n4.00638E+12\n", "a spreadsheet has dropped its last digits"],
  ])("%j is pointed out", async (content, remark) => {
    expect((await read(content)).problems[0].message).toContain(remark);
  });

  test.each([
    ["date", "13/12/2026\ntbc", 'its column also has "tbc"'],
    ["decimal", "4.00\u00a0", "it has a no-break space"],
  ])("a %s that looks right fails with its cause", async (type, lines, cause) => {
    const { error, rejected } = await read(`v\n${lines}\n`, { header: true, fields: [{ name: "v", type }] });
    expect(error?.message ?? rejected[0]).toContain(cause);
  });

  test("a workbook, or UTF-16 without its mark, is named as such", async () => {
    expect(await errorOf(await zip({ "a.xml": "" }))).toContain("Use Excel input");
    expect(await errorOf(Buffer.from("a\n1\n", "utf16le"))).toContain("Set Encoding, such as UTF-16LE");
  });

  test("a total turns no column into text, and the designer is told that it is left out", async () => {
    const { rows, problems } = await read("id,n\n1,5\n2,6\n3,7\nTotal,18\n");
    expect(rows.at(-1)).toEqual([3, 7]);
    expect(problems).toMatchObject([
      { message: expect.stringContaining('line 5: "Total, 18" adds up'), fixes: [{ settings: { totals: "keep" } }] },
    ]);
  });

  test("day and month are never guessed", async () => {
    const content = "id,day\n1,03/04/2024\n";
    expect(await errorOf(content)).toMatch(/day "03\/04\/2024" could have the day or the month first.*dateOrder/);
    expect((await read(content, { dateOrder: "month-first" })).rows).toEqual([[1, "2024-03-04"]]);
    const lines = (day, count) => `${day}${",".repeat(49)}\n`.repeat(count);
    const late = (count) => `day,${"x,".repeat(48)}y\n${lines("03/04/2024", 9000)}${lines("13/04/2024", count)}`;
    expect((await read(late(100))).rows[0][0]).toBe("2024-04-03");
    expect(await errorOf(late(1))).toMatch(/Too few values are like "13\/04\/2024".*dateOrder/);
  });

  async function detect(content, settings = {}) {
    const { environment } = await read(content, settings);
    const given = { name: "Step", type: "text-file-input", settings: { file: "a.csv", ...settings } };
    const context = { environment, ask: alwaysLook };
    const { result } = await withPlanContext(given, step, {}, context, step.actions.detect.run);
    return { ...settings, ...result.settings };
  }

  test("Detect fills in settings that read the same rows", async () => {
    expect(await detect(variants.euros)).toMatchObject({ separator: ";", header: true });
    for (const name of ["euros", "spaces after most separators", "a rule below the header"])
      expect(tableOf(await read(variants[name], await detect(variants[name]))), name).toEqual(expected);
  });

  const [heading, ...lines] = ["id name     price day", " 1 Zoë    1204.50 2024-01-31", " 2 Bo        8.00 2024-02-01"];
  test.each([
    ["a header", [heading, ...lines], {}],
    ["a title", ["Sales by day, in dollars", "", heading, ...lines], {}],
    ["a rule", ["Sales", heading, "-- ------ ------- ----------", ...lines], {}],
    ["widths in bytes", [heading, lines[0].replace("ë ", "ë"), lines[1]], { countBytes: true }],
  ])("Detect finds the widths of a fixed-width file with %s", async (_, all, settings) => {
    const content = all.join("\n");
    expect(tableOf(await read(content, await detect(content, { format: "fixed", ...settings })))).toEqual(expected);
  });

  test("detected widths keep words together, and leave room for values to grow", async () => {
    const settings = await detect("Who         n note\nAnn Lee    10 a\nBea Ray     5 bc\n", { format: "fixed" });
    expect(settings.fields.map(({ name }) => name)).toEqual(["Who", "n", "note"]);
    expect((await read("\nCy       1000 a longer note\n", settings)).rows).toEqual([["Cy", 1000, "a longer note"]]);
    expect((await detect("1 a\n2 b\n", { format: "fixed" })).header).toBe(false);
  });
});

describe("values", () => {
  test.each(["", "\\", '"'])("doubled quotes, with the escape %j", async (escape) => {
    expect((await read('x\n"a ""b"" c"\n', { escape })).rows).toEqual([['a "b" c']]);
  });

  test("an escape protects quotes, separators and itself, and is otherwise text", async () => {
    expect((await read('x,y\na\\,b\\\\,"\\"C:\\temp"\n', { escape: "\\" })).rows).toEqual([["a,b\\", '"C:\\temp']]);
  });

  test("a short last row may end in a separator", async () => {
    expect((await read('a,b,c,d\n1,2,3,4\n"q",', { shortRows: "fill" })).rows[1]).toEqual(["q", null, null, null]);
  });

  test("quoted empty text is not null", async () => {
    expect((await read('7;"";;x', { header: false })).rows).toEqual([[7, "", null, "x"]]);
  });

  test("with no separator a line is one value", async () => {
    expect((await read('a,"b"\n"c;d\n', { separator: "", quote: "", header: false })).rows).toEqual([
      ['a,"b"'],
      ['"c;d'],
    ]);
  });

  test("codes and long ids are kept as written", async () => {
    const row = ["007", "01234", "12345678901234567890", "+4930123", "1.2.3", "12E3"];
    expect((await read(`a,b,c,d,e,f\n${row.join(",")}\n1,2,3,4,5,6\n`)).rows[0]).toEqual(row);
  });

  test("a column that changes after the sample gives row errors, never a dropped or altered row", async () => {
    const filler = ",".repeat(9);
    const { rows, rejected } = await read(
      `v,a,b,c,d,e,f,g,h,i\n${`10.5${filler}\n`.repeat(30_000)}11.0.1${filler}\n007${filler}\n`,
    );
    expect(rows).toHaveLength(30_000);
    expect(rejected).toEqual([
      expect.stringContaining('v "11.0.1" is not a decimal'),
      expect.stringContaining('v "007" would lose'),
    ]);
  });

  test("a memo of a million characters passes", async () => {
    const memo = 'line, "quoted"\n'.repeat(70_000);
    for (const batchRows of [8, 8192]) {
      const { rows } = await read(
        `id,memo\n1,"${memo.replaceAll('"', '""')}"\n2,short\n`,
        {},
        { batchRows, threads: 1 },
      );
      expect(rows).toEqual([
        [1, memo],
        [2, "short"],
      ]);
    }
  });

  test("null words, defaults, repeats and trimming", async () => {
    const fields = [
      { name: "a", repeat: true },
      { name: "b", type: "integer", nullIf: "n/a", ifEmpty: "0" },
      { name: "c", trim: "left" },
    ];
    expect((await read("a,b,c\nx,N/A, p \n,,q\n", { fields }, { batchRows: 1 })).rows).toEqual([
      ["x", null, "p "],
      ["x", 0, "q"],
    ]);
  });

  test("bad values can be made null and reported", async () => {
    const settings = {
      fields: [{ name: "n", type: "integer" }],
      badValues: "null",
      badValueFields: { count: "bad", names: "where" },
    };
    expect((await read("n\n1\nx\n", settings)).rows).toEqual([
      [1, 0, ""],
      [null, 1, "n"],
    ]);
  });

  test("comments, filters, footers and a limit", async () => {
    const content = 'a,b\n1,x\n# "note\n2,skip me\n3,y\nEND\n4,z\nTotal\n\n';
    const ids = async (settings) => (await read(content, { comment: "#", ...settings })).rows.map(([id]) => id);
    expect(await ids({ lineFilters: [{ text: "skip" }, { text: "END", position: 1, action: "stop" }] })).toEqual([
      1, 3,
    ]);
    expect(await ids({ footerLines: 3 })).toEqual([1, 2, 3]);
    expect(await ids({ limit: 2 })).toEqual([1, 2]);
  });

  test("fixed widths count characters, or bytes in records without line ends", async () => {
    const fields = [
      { name: "a", width: 3 },
      { name: "b", position: 5, width: 2 },
    ];
    expect((await read("éé  xy\nabc\n", { format: "fixed", fields }, { batchRows: 1 })).rows).toEqual([
      ["éé", "xy"],
      ["abc", null],
    ]);
    const records = await read("é  xyabéxyabc de\n", { format: "fixed", fields, countBytes: true, recordLength: 6 });
    expect([records.rows, records.rejected]).toEqual([
      [
        ["é", "xy"],
        ["abc", "de"],
      ],
      [expect.stringContaining("across two fields")],
    ]);
  });
});

describe("bad input", () => {
  const fields = [{ name: "id", type: "integer" }, { name: "note" }];

  test.each([1, 8192])("a bad value stops the run with its real line, in batches of %i", async (batchRows) => {
    const content = `Title\n\nid,note\n${'1,"two\r\nlines"\n\n'.repeat(20)}x,bad\n`;
    expect(await errorOf(content, { fields }, { batchRows, threads: 1 })).toContain(
      'a.csv line 64: id "x" is not an integer',
    );
  });

  test("misshapen rows fail with all their text", async () => {
    const { rows, rejected } = await read('id,note\n1,a\n2,b,c\n3\n4,"d"e\n5,f,\n6,g\n7,h\n', { fields });
    expect(rows.map(([id]) => id)).toEqual([1, 6, 7]);
    expect(rejected).toEqual([
      '"2,b,c" has too many fields (3 where 2 are expected)',
      '"3" has too few fields (1 where 2 are expected)',
      expect.stringContaining("has text after a closing quote"),
      expect.stringContaining("has too many fields"),
    ]);
  });

  test("rejected rows go down an error hop as they were written", async () => {
    const flow = {
      ...flowAround("text-file-input", { file: "a.csv", fields }, { common: { onError: undefined } }).flow,
      hops: [{ from: "Step", to: "Bad", output: REJECTED }],
    };
    flow.steps.push({ name: "Bad", type: "dummy", settings: {} });
    const { rows } = await runTestFlow(flow, { files: { "a.csv": 'id,note\n1,a\n 0x ,"b ""c"""\n3,"d""",e\n' } });
    expect(rows("Bad").map((row) => row.slice(0, 2))).toEqual([
      [" 0x ", 'b "c"'],
      ["3", '"d""",e'],
    ]);
  });

  test("an unclosed quote is named by its line", async () => {
    expect(await errorOf('id,note\n1,a\n2,"b\n3,c\n')).toContain("a.csv line 3 has a quote that is never closed");
    expect(await errorOf('"id,note\n1,a\n', { fields })).toContain("a.csv line 1 has a quote that is never closed");
  });

  test("a giant row is refused", async () => {
    const content = Buffer.concat([Buffer.from('id,note\n1,a\n2,b\n3,c\n4,"'), Buffer.alloc(2 ** 26 + 2 ** 20, "x")]);
    expect(await errorOf(content, { fields }, { threads: 1 })).toContain("a.csv line 5 starts a row of over 64 MB");
  });

  test("so are endless columns", async () => {
    expect(await errorOf("a,".repeat(100_000))).toContain("a.csv has over 20,000 columns");
  });

  test("bytes that do not fit the encoding give the line and the setting", async () => {
    const content = Buffer.from(`id,note\n${"1,a\n".repeat(20_000)}2,caf\xe9 \x80\n`, "latin1");
    expect(await errorOf(content, { fields })).toContain("a.csv line 20002 is not valid UTF-8. Set Encoding");
    expect((await read(content, { encoding: "windows-1252" })).rows.at(-1)).toEqual([2, "café €"]);
    const files = { "a.csv": content, "samovar.yaml": "samovar: 1\nencoding: windows-1252\n" };
    expect((await read("", {}, { files })).rows.at(-1)).toEqual([2, "café €"]);
    expect(await errorOf(content, { encoding: "Shift_JIS" })).toContain("line 20002 is not valid Shift_JIS");
  });

  test("remedies cure the rows that they are offered for", async () => {
    const content = 'id,price\n1,"1.204,50"\n';
    const settings = { file: "a.csv", fields: [{ name: "price", type: "decimal" }] };
    const { environment } = await read(content, settings);
    const failures = [{ field: "price", value: "1.204,50", code: "NOT_A_DECIMAL", reason: "is not a decimal" }];
    const { result } = await withPlanContext(
      { name: "Step", settings },
      step,
      {},
      { environment, ask: alwaysLook },
      (parsed, context) => step.remedies(parsed, failures, context),
    );
    const cured = await Promise.all(result.map((remedy) => read(content, { ...settings, ...remedy.settings })));
    expect(cured.map(({ rows }) => rows[0][0])).toEqual(["1204.5", "1.204,50"]);
  });
});

describe("several files", () => {
  const run = (settings, files, options) => runStep("text-file-input", settings, { files, ...options });

  test("a first file with only a header hides no rows", async () => {
    expect((await run({ file: "*.csv" }, { "1.csv": "a,b\n", "2.csv": "b,a\nx,1\n" })).rows).toEqual([[1, "x"]]);
  });

  test("a column that only a later file has is not dropped unseen", async () => {
    expect((await run({ file: "*.csv" }, { "1.csv": "a\n1\n", "2.csv": "a,b\n2,x\n" })).error.message).toContain(
      "first file lacks (b)",
    );
  });

  test("wildcards, patterns and missing files", async () => {
    const files = { "in/1.csv": "a\n1\n", "in/old.csv": "a\n0\n", "in/deep/2.csv": "a\n2\n" };
    expect((await run({ file: "in/**/?.csv" }, files)).rows).toEqual([[1], [2]]);
    const choices = [
      { path: "in", match: ".*\\.csv", except: "old.*", subfolders: true },
      { path: "gone.csv", optional: true },
    ];
    expect((await run({ files: choices }, files)).rows).toEqual([[1], [2]]);
    expect((await run({ file: "in/*.txt" }, files)).error.message).toMatch(/No file matches .*\*\.txt/);
  });

  test("a file that is still being written is not read", async () => {
    const files = {
      "in/1.csv": "a\n1\n",
      [`in/${draftName("2.csv", { machine: "abcdef", processId: 1, token: "0a" }, 0)}`]: "a\n2\n",
    };
    expect((await run({ files: [{ path: "in" }] }, files)).rows).toEqual([[1]]);
  });

  test("names from a field", async () => {
    const input = { fields: { path: "text" }, rows: [["2.csv"], ["1.csv"]] };
    const settings = { fileField: "path", keepInput: true, fields: [{ name: "a", type: "integer" }] };
    const { rows } = await run(settings, { "1.csv": "a\n1\n", "2.csv": "a\n2\n3\n" }, { input });
    expect(rows).toEqual([
      ["2.csv", 2],
      ["2.csv", 3],
      ["1.csv", 1],
    ]);
  });

  test("each file of a zip is read, and damage is named", async () => {
    const zipped = await zip({ "1.csv": "a\n1\n", "__MACOSX/._1.csv": "\0", "2.csv": "a\n2\n" });
    expect((await run({ file: "a.zip" }, { "a.zip": zipped })).rows).toEqual([[1], [2]]);
    expect((await run({ file: "a.zip" }, { "a.zip": "plain" })).error.message).toContain("Cannot read a.zip as zip");
    expect((await run({ file: "a.gz" }, { "a.gz": gzipSync("a\n1\n").subarray(0, 15) })).error.message).toContain(
      "Cannot read a.gz as gzip",
    );
  });

  test("a zip bomb is refused before it is unpacked", async () => {
    const bomb = await zip({ "1.csv": "a\n1\n" });
    bomb.writeUInt32LE(2 ** 31, bomb.lastIndexOf("PK\x01\x02") + 24);
    expect((await run({ file: "a.zip" }, { "a.zip": bomb })).error.message).toContain("over 500 times its size");
  });
});

test("a code that a spreadsheet has shortened fails its row, and an amount does not", async () => {
  const files = { "a.csv": "ean;sales\n4.00638E+12;1\n4006391333931;1.5E+12\n" };
  const { rows } = await runStep("text-file-input", { file: "a.csv" }, { files, common: { onError: "set-aside" } });
  expect(rows).toEqual([["4006391333931", "1500000000000"]]);
});

test.each([
  ["All,7\nWest,1", true],
  ["Average,2.33", true],
  ["Average,9", false],
])("a row %j is a summary only if its numbers are", async (rows, fails) => {
  const files = { "a.csv": `region,sales\nNorth,1\nSouth,2\nEast,4\n${rows}\n` };
  const { rejected } = await runStep("text-file-input", { file: "a.csv" }, { files });
  expect(rejected).toEqual(fails ? [expect.stringContaining("total")] : []);
});
