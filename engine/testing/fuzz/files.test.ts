// Damaged files give the right rows, or an error that names the file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect } from "vitest";
import type { Settings } from "../../../shared/flow.ts";
import { dbfOf } from "../dbf.ts";
import type { StepTestOptions } from "../run.ts";
import { flowAround, runStep, runTestFlow } from "../run.ts";
import type { Files } from "../scratch.ts";
import { scratch } from "../scratch.ts";
import { xlsxOf } from "../workbooks.ts";
import { expectClear, fuzz } from "./fuzz.ts";
import { mutateBytes, mutateText, mutateXml, pick } from "./mutations.ts";

/** Reads the first of the files. An error must name it, or else be of the place that is given. */
function readerOf(type: string, place = /data\.\w+/) {
  const folder = scratch();
  // One flow reads all the cases, and a case has nothing to do with the one before.
  const unrelated = /^(text-file|excel|xml)-input$/.test(type) && { changedColumns: "read" };
  return async (files: Files, settings: Settings = {}, options: StepTestOptions = {}) => {
    const { flow } = flowAround(type, { file: Object.keys(files)[0], ...unrelated, ...settings }, options);
    const run = await runTestFlow(flow, { folder, files, ...options });
    if (run.error) {
      expectClear(run.error.message, place);
      return { error: run.error.message };
    }
    for (const reason of run.rejected("Step")) expectClear(reason);
    return { rows: run.rows("Step"), rejected: run.rejected("Step") };
  };
}

const csvs = [
  'id,name,price\n1,"a ""b"", c",1.50\n2,"two\nlines",\n3,é,-7\n',
  'id,name,price\r\n007,x,"1,204.50"\r\n8,"",2024-01-31\r\n9,y,1e3',
];
const csvWords = ['"', '""', ",", ";", "\t", "\n", "\r\n", "\\", "sep=;\n", "Total", "31/12/2024", "12:30", "(5)"];

const CELL = String.raw`(?:"((?:[^"]|"")*)"|([^",\r\n]*))`;

/** The rows of a text that keeps to RFC 4180 and has three columns. */
function strictRows(text: string) {
  const lines = [...text.matchAll(new RegExp(String.raw`${CELL},${CELL},${CELL}(?:\r?\n|$)`, "gy"))];
  if (lines.map(([line]) => line).join("") !== text || /^\ufeff|^sep=|\0|^,,\r?$/m.test(text)) return undefined;
  return lines.map((line) => [1, 3, 5].map((at) => line[at]?.replaceAll('""', '"') ?? (line[at + 1] || null)));
}

fuzz("CSV with listed fields", 40, () => {
  const read = readerOf("text-file-input");
  const settings = { separator: ",", header: false, fields: [{ name: "a" }, { name: "b" }, { name: "c" }] };
  return {
    make: (random) => mutateText(random, pick(random, csvs), csvWords),
    async check(text) {
      const result = await read({ "data.csv": text }, settings);
      const rows = strictRows(text);
      if (rows) expect(result).toEqual({ rows, rejected: [] });
      else
        expect(await read({ "data.csv": text }, settings, { batchRows: Math.ceil(text.length / 200) || 1 })).toEqual(
          result,
        );
    },
  };
});

fuzz("CSV with everything detected", 30, () => {
  const read = readerOf("text-file-input");
  return {
    make(random) {
      const text = mutateText(random, pick(random, csvs), csvWords);
      return random(4) ? text : mutateBytes(random, Buffer.from(`\ufeff${text}`, pick(random, ["utf8", "utf16le"])));
    },
    check: (content) => read({ "data.csv": content }),
  };
});

const json =
  '{"page":1,"items":[{"id":1,"name":"a\\n\\u00e9","price":1.50,"tags":["x","y"]},\n' +
  '{"id":2,"name":null,"at":{"day":"2024-01-31"},"ok":true},{"id":3,"name":"c","price":-2e3}]}';
const jsonLines = '{"id":1,"name":"a"}\n{"id":2,"name":"b\\"","more":[1,{"x":2}]}\n{"id":3,"name":"c"}\n';
const jsonWords = [...'{}[]",:\\.-e'.split(""), "null", "true", "\\u", "\\ud800", '"name":"z",', "[]", "{}"];

fuzz("JSON with listed fields", 50, () => {
  const read = readerOf("json-input");
  return {
    make: (random) => mutateText(random, json, jsonWords),
    async check(text) {
      const { rows } = await read(
        { "data.json": text },
        { rows: "$.items[*]", fields: [{ name: "name" }], halfCharacters: "replace" },
      );
      let items;
      try {
        items = JSON.parse(text.replace(/^\ufeff/, ""))?.items;
      } catch (error) {
        // One file may hold several documents.
        if (!error.message.includes("after JSON")) expect(rows ?? []).toEqual([]);
      }
      const names = Array.isArray(items) ? items.map((item) => item?.name ?? null) : [];
      if (names.some(Boolean) && names.every((name) => name === null || typeof name === "string"))
        expect(rows).toEqual(names.map((name) => [name?.toWellFormed() ?? null]));
    },
  };
});

fuzz("JSON with everything detected", 30, () => {
  const read = readerOf("json-input");
  return {
    make: (random) => mutateText(random, pick(random, [json, jsonLines]), jsonWords),
    check: (text) => read({ "data.json": text }),
  };
});

const jsonPaths = [
  "$.items[*]",
  "$..id",
  "$.items[0:2].name",
  "$['items'][-1]",
  "$.items[?(@.id > 1 && @.name == 'c')]",
  "at.day",
  "tags[0,1]",
];
const jsonPathWords = [..."$@.*[]()?:,'\"!<>=\\".split(""), "..", "&&", "||", "=~", "/a/", "length()"];

fuzz("JSON paths", 40, () => {
  const read = readerOf("json-input", /data\.json|is not (understood|known|defined)|path/i);
  return {
    make(random) {
      const path = mutateText(random, pick(random, jsonPaths), jsonPathWords);
      return random(2)
        ? { rows: path, fields: [{ name: "id" }] }
        : { rows: jsonPaths[0], fields: [{ name: "a", path }] };
    },
    check: (settings) => read({ "data.json": json }, settings),
  };
});

const xml =
  '<?xml version="1.0" encoding="UTF-8"?>\n<all xmlns:n="urn:n"><order id="1"><zip>01234</zip><line n:k="a">2</line>' +
  '<line>1.5</line></order>\n<order id="2"><zip><![CDATA[<9>]]>&amp;&#233;</zip><!-- c --><line/></order></all>';
const xmlWords = [
  ..."<>/&;\"'=:".split(""),
  "<a>",
  "</a>",
  "<a/>",
  "<![CDATA[",
  "]]>",
  "<!--",
  "&#",
  "<!DOCTYPE all>",
  "UTF-16",
  "ना",
  "·",
];

fuzz("XML with everything detected", 30, () => {
  const read = readerOf("xml-input");
  return {
    make: (random) => pick(random, [mutateText, mutateXml])(random, xml, xmlWords),
    check: (text) => read({ "data.xml": text }),
  };
});

const rowPaths = [
  "/all/order",
  "//line",
  "/all/order[@id=1]/line[2]",
  "/all/*[zip]",
  "/all/order/zip | /all/order/line",
];
const fieldPaths = ["@id", "../@id", "line[2]", "/all/order[1]/zip", "sum(line)", "substring(zip, 1, 2)", "line/@n:k"];
const pathWords = [
  ..."/*@.[]()|'=,$".split(""),
  "//",
  "..",
  "[1]",
  "[last()]",
  "text()",
  "parent::",
  " or ",
  "name()",
  "n:",
];

fuzz("XML paths", 40, () => {
  const read = readerOf("xml-input", /data\.xml|The variable|path/i);
  const options = { repeats: "first", requirePaths: false };
  return {
    make: (random) =>
      random(2)
        ? { rows: mutateText(random, pick(random, rowPaths), pathWords), path: "." }
        : { rows: pick(random, rowPaths), path: mutateText(random, pick(random, fieldPaths), pathWords) },
    async check({ rows, path }) {
      const readWith = (spell: (path: string) => string) =>
        read({ "data.xml": xml }, { ...options, rows: spell(rows), fields: [{ name: "a", path: spell(path) }] });
      const result = await readWith((each) => each);
      if (result.error || !path.trim()) return;
      // In brackets, a path is left to the XPath library, on the whole document.
      const whole = await readWith((each) => `(${each})`);
      if (!whole.error) expect(result).toEqual(whole);
    },
  };
});

const sheet =
  '<row r="1"><c r="A1" t="s"><v>0</v></c><c r="B1" t="inlineStr"><is><t>day</t></is></c><c r="C1" t="s"><v>1</v></c></row>' +
  '<row r="2"><c r="A2"><v>1.5</v></c><c r="B2" s="1"><v>45000.5</v></c><c r="C2" t="b"><v>1</v></c></row>' +
  '<row r="3"><c r="A3" s="2"><f>A2*2</f><v>3</v></c><c r="B3" t="d"><v>2024-01-31</v></c><c t="e"><v>#N/A</v></c></row>';
const parts = {
  sheet,
  "xl/texts.xml": "<sst><si><t>price</t></si><si><r><t>o</t></r><r><t>k_x000D_</t></r></si></sst>",
  "xl/styles.xml":
    '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts>' +
    '<cellXfs><xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="164"/></cellXfs></styleSheet>',
  "xl/_rels/workbook.xml.rels":
    '<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/one.xml"/>' +
    '<Relationship Id="b" Type="x/sharedStrings" Target="texts.xml"/><Relationship Id="c" Type="x/styles" Target="styles.xml"/></Relationships>',
};
const workbookOf = ({ sheet: rows, ...others }: typeof parts) => xlsxOf(rows, others);
const sheetWords = ["XFD1", "ZZZZ9", "A0", "s", "d", "str", "[h]:mm", "0.00%", "yyyy", "length", "</row>", "<c>"];

fuzz("the parts of an xlsx file", 40, () => {
  const read = readerOf("excel-input");
  return {
    make(random) {
      const name = pick(random, ["sheet", "sheet", "sheet", ...Object.keys(parts)]);
      return { [name]: pick(random, [mutateText, mutateXml, mutateXml])(random, parts[name], sheetWords) };
    },
    check: async (changed) => read({ "data.xlsx": await workbookOf({ ...parts, ...changed }) }),
  };
});

fuzz("the bytes of an xlsx file", 20, async () => {
  const read = readerOf("excel-input");
  const workbook = await workbookOf(parts);
  const whole = await read({ "data.xlsx": workbook });
  expect(whole.rows).toHaveLength(1);
  return {
    make: (random) => mutateBytes(random, workbook),
    async check(bytes) {
      const result = await read({ "data.xlsx": bytes });
      if (!result.error) expect(result).toEqual(whole);
    },
  };
});

fuzz("DBF", 50, () => {
  const read = readerOf("dbf-input", /data\.(dbf|fpt)/);
  const columns = [
    ["NAME", "C", 4],
    ["PRICE", "N", 5, 2],
    ["DAY", "D", 8],
    ["OK", "L", 1],
    ["NOTE", "M", 4],
    ["AT", "T", 8],
    ["PAY", "Y", 8],
  ];
  const row = " K\x84se 1.5020240131T\x01\0\0\0\x8c\x8a\x25\0\0\0\0\0\x10\x27\0\0\0\0\0\0";
  const table = dbfOf(columns, [row, row.replace(" ", "*"), row], 2);
  const memos = Buffer.from("\0\0\0\x02\0\0\0\x18".padEnd(24, "\0") + "\0\0\0\x01\0\0\0\x06a memo");
  return {
    make: (random) => (random(5) ? [mutateBytes(random, table), memos] : [table, mutateBytes(random, memos)]),
    check: ([dbf, fpt]) => read({ "data.dbf": dbf, "data.fpt": fpt }),
  };
});

fuzz("Cube", 50, async () => {
  const read = readerOf("cube-input");
  const input = {
    fields: { a: "text", b: "integer", c: "float", d: "decimal", e: "datetime", f: "boolean" },
    rows: [
      ["café", 1, 1.5, "12.50", "2024-03-09T10:11:12", true],
      [null, -2, null, "0.001", null, false],
    ],
  } as const;
  const { folder } = await runStep("cube-output", { file: "a.cube" }, { input });
  const lazy = join(import.meta.dirname, "../../connectors/formats/cube/fixtures/lazy.cube");
  const cubes = [join(folder, "a.cube"), lazy].map((file) => gunzipSync(readFileSync(file)));
  return {
    make: (random) => mutateBytes(random, pick(random, cubes)),
    check: (bytes) => read({ "data.cube": gzipSync(bytes) }),
  };
});
