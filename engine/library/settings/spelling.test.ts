// How values are spelt, on every step that reads or writes them as text.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { startHttp } from "../../testing/network-servers.mjs";
import { runStep } from "../../testing/run.ts";
import { testGroup } from "../../testing/setting-groups.ts";
import { xlsxOf } from "../../testing/workbooks.ts";

const textsAs = (name, texts) => ({ fields: { [name]: "text" }, rows: texts.map((text) => [text]) });
const lines = (texts, spell) => texts.map(spell).join("");
const sheetRow = (text, at) =>
  `<row r="${at + 1}"><c r="A${at + 1}" t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>` +
  `<c r="B${at + 1}" t="inlineStr"><is><t>${at === 0 ? "key" : "k"}</t></is></c></row>`;

const HAND_BACK = `samovar: 1
name: back
steps:
  - { name: In, type: rows-from-result }
  - { name: Out, type: rows-to-result }
hops:
  - { from: In, to: Out }
`;

/** For each step, what makes it read some texts into the listed field, which is called `v`. */
const readers = {
  "data-grid": (fields, texts) => ({ settings: { fields, rows: texts.map((text) => [text]) } }),
  "generate-rows": ([field], [value]) => ({ settings: { fields: [{ ...field, value }] } }),
  "text-file-input": (fields, texts) => ({
    settings: { fields, separator: "|", header: true },
    content: `v|key\n${lines(texts, (text) => `${text}|k\n`)}`,
  }),
  "drop-folder": (fields, texts) => ({
    settings: { fields, folder: "in", quietSeconds: 0 },
    files: { "in/a.csv": `v|key\n${lines(texts, (text) => `${text}|k\n`)}` },
  }),
  "excel-input": async (fields, texts) => ({
    settings: { fields, header: true },
    content: await xlsxOf(lines(["v", ...texts], sheetRow)),
  }),
  "json-input": (fields, texts) => ({
    settings: { fields, rows: "$[*]" },
    content: JSON.stringify(texts.map((v) => ({ v }))),
  }),
  "xml-input": (fields, texts) => ({
    settings: { fields, rows: "/all/row" },
    content: `<all>${lines(texts, (text) => `<row><v>${text}</v></row>`)}</all>`,
  }),
  rest: (fields, texts) => ({
    settings: { fields, rows: "$[*]" },
    served: JSON.stringify(texts.map((v) => ({ v }))),
  }),
  "properties-input": (fields, texts) => ({
    settings: { fields },
    content: lines(texts, (text, at) => `k${at}=${text.replace(/^ /, "\\ ")}\n`),
  }),
  "select-fields": ([{ name, ...field }], texts) => ({
    settings: { fields: [{ field: name, ...field }] },
    input: textsAs("v", texts),
  }),
  formula: ([{ name, ...field }], texts) => ({
    settings: { formulas: [{ field: name, expression: "given", ...field }] },
    input: textsAs("given", texts),
  }),
  javascript: (fields, texts) => ({ settings: { script: "var v = given", fields }, input: textsAs("given", texts) }),
  regex: (fields, texts) => ({ settings: { field: "given", pattern: "(.*)", fields }, input: textsAs("given", texts) }),
  "split-field": (fields, texts) => ({
    settings: { field: "given", separator: "|", fields },
    input: textsAs("given", texts),
  }),
  pivot: ([field], [text]) => ({
    settings: { keyField: "key", columns: [{ ...field, key: "k", field: "given" }] },
    input: { fields: { key: "text", given: "text" }, rows: [["k", text]] },
  }),
  "inject-metadata": (fields, [value]) => {
    const steps = [{ name: "Rows", type: "generate-rows", fields: [{ name: "v", value }] }];
    return {
      settings: { file: "t.transform.yaml", outputStep: "Rows", fields },
      files: { "t.transform.yaml": JSON.stringify({ samovar: 1, name: "template", steps }) },
    };
  },
  "run-flow": (rowFields, texts) => ({
    settings: { file: "back.transform.yaml", rowFields },
    input: textsAs("v", texts),
    files: { "back.transform.yaml": HAND_BACK },
    port: "rows",
  }),
};

/** With no `field`, the step detects it. `saved` changes the file's bytes. */
async function read(type, field, texts, { more, conventions, saved = (content) => content } = {}) {
  const {
    settings,
    content,
    served,
    port = "main",
    ...options
  } = await readers[type](field ? [{ name: "v", ...field }] : [], texts);
  if (served) settings.url = (await startHttp((_, response) => response.end(saved(served)))).url;
  const file = content && { file: "given" };
  const files = content ? { given: saved(content) } : options.files;
  const result = await runStep(type, { ...settings, ...file, ...more }, { ...options, files, conventions });
  if (result.error) return { values: result.error.message };
  const at = port === "main" ? result.fields.findIndex(({ name }) => name === "v") : 0;
  const fields = port === "main" ? result.fields : result.plan("Step").portFields[port];
  return { values: result.port(port).map((row) => row[at]), field: fields[at] };
}

/** These convert nothing: their fields only describe rows that are not there yet. */
const STAND_INS = ["rows-from-parent", "rows-from-result"];

/** A drop folder finds these out for itself. */
const DETECTED = ["decimalSymbol"];

/** The field reads the texts as `values` with the setting, and otherwise without it. */
const reads =
  (field, setting, texts, values, options) =>
  async ({ type }) => {
    if (STAND_INS.includes(type)) {
      const fields = [{ name: "v", ...field, ...setting }];
      return expect((await runStep(type, { fields })).fields).toEqual(fields);
    }
    expect((await read(type, { ...field, ...setting }, texts, options)).values).toEqual(values);
    if (type === "drop-folder" && Object.keys(setting).some((key) => DETECTED.includes(key))) return;
    expect((await read(type, field, texts, options)).values).not.toEqual(values);
  };

const isoDate = { type: "date", mask: "yyyy-MM-dd" };

testGroup("reading", {
  mask: reads({ type: "date" }, { mask: "dd/MM/yyyy" }, ["03/04/2024"], ["2024-04-03"]),
  decimalSymbol: reads({ type: "decimal" }, { decimalSymbol: "," }, ["1,5"], ["1.5"]),
  groupingSymbol: reads({ type: "integer", mask: "#,##0" }, { groupingSymbol: "'" }, ["1'234"], [1234]),
  currencySymbol: reads({ type: "decimal", mask: "¤0.00" }, { currencySymbol: "€" }, ["€1.25"], ["1.25"]),
  rounding: reads({ type: "integer" }, { rounding: "ceiling" }, ["2.1"], [3]),
  locale: reads({ type: "date", mask: "d MMMM yyyy" }, { locale: "de-DE" }, ["3 Oktober 2024"], ["2024-10-03"]),
  zone: reads(
    { type: "instant", mask: "yyyy-MM-dd HH:mm" },
    { zone: "Asia/Tokyo" },
    ["2024-01-01 09:30"],
    ["2024-01-01T00:30:00Z"],
    { conventions: { zone: "UTC" } },
  ),
  century: reads({ type: "date", mask: "dd.MM.yy" }, { century: "from-2000" }, ["03.04.99"], ["2099-04-03"]),
  lenient: reads(isoDate, { lenient: true }, ["2023-02-30"], ["2023-03-02"]),
  ignoreSpaces: reads({ type: "integer" }, { ignoreSpaces: true }, [" 7 "], [7], {
    conventions: { surroundingSpaces: "error" },
  }),
  ignoreTrailing: reads({ type: "decimal" }, { ignoreTrailing: true }, ["3.5 kg"], ["3.5"]),
  scale: reads({ type: "decimal" }, { scale: 2 }, ["1.5"], ["1.50"]),
  alsoAccept: reads(isoDate, { alsoAccept: [{ mask: "dd.MM.yyyy" }] }, ["03.04.2024"], ["2024-04-03"]),
  async length({ type }) {
    if (STAND_INS.includes(type)) return reads({ type: "text" }, { length: 7 })({ type });
    expect((await read(type, { type: "text", length: 7 }, ["tea"])).field.length).toBe(7);
  },
});

/** The same for a setting of the step. */
const stepReads =
  (field, more, texts, values, saved) =>
  async ({ type }) => {
    expect((await read(type, field, texts, { more, saved })).values).toEqual(values);
    expect((await read(type, field, texts, { saved })).values).not.toEqual(values);
  };

testGroup("values", {
  trim: reads({}, { trim: "left" }, ["  tea "], ["tea "]),
  nullIf: reads({}, { nullIf: "N/A" }, ["tea", "N/A"], ["tea", null]),
  async mayBeNumber({ type }) {
    expect((await read(type, { type: "text", mayBeNumber: true }, ["9"])).field.mayBeNumber).toBe(true);
  },
  ifNull: reads({}, { ifNull: "none" }, ["tea", null], ["tea", "none"]),
  repeat: reads({ type: "integer" }, { repeat: true }, ["4", "", "5"], [4, 4, 5]),
  keepZeros: stepReads({ type: "integer" }, { keepZeros: true }, ["007", "8"], [8]),
  badValues: stepReads({ type: "integer" }, { badValues: "null" }, ["many", "8"], [null, 8]),
  encoding: stepReads({}, { encoding: "ISO-8859-15" }, ["¤"], ["€"], (text) => Buffer.from(text, "latin1")),
  async compression({ type }) {
    const packed = (compression) => read(type, {}, ["tea"], { more: { compression }, saved: gzipSync });
    expect((await packed("gzip")).values).toEqual(["tea"]);
    expect((await packed("none")).values).not.toEqual(["tea"]);
  },
  async dateOrder(step) {
    const values = async (field, dateOrder, texts) =>
      (await read(step.type, field, texts, { more: { dateOrder } })).values;
    await stepReads(undefined, { dateOrder: "month-first" }, ["03/04/2024"], ["2024-03-04"])(step);
    const days = ["03/04/2024", "3/4/1931", "2024-04-03"];
    expect(await values({ type: "date" }, "day-first", days)).toEqual(["2024-04-03", "1931-04-03", "2024-04-03"]);
    expect(await values({ type: "date" }, "year-first", ["24-03-04"])).toEqual(["2024-03-04"]);
    expect(await values({ type: "datetime" }, "month-first", ["03.04.2024 1:30 PM"])).toEqual(["2024-03-04T13:30:00"]);
    expect(await values({ type: "date", mask: "MM/dd/yyyy" }, "day-first", ["03/04/2024"])).toEqual(["2024-03-04"]);
  },
  async decimalMark(step) {
    const values = async (field, decimalMark, texts) =>
      (await read(step.type, field, texts, { more: { decimalMark } })).values.map(Number);
    await stepReads(undefined, { decimalMark: "comma" }, ["1,234"], ["1.234"])(step);
    expect(await values({ type: "decimal" }, "comma", ["1.250", "353,22", "1.204,5"])).toEqual([1250, 353.22, 1204.5]);
    expect(await values({ type: "integer" }, "comma", ["1.000", "7"])).toEqual([1000, 7]);
    expect(await values({ type: "float" }, "point", ["1,250", "2.5"])).toEqual([1250, 2.5]);
    expect(await values({ type: "decimal", mask: "#,##0.00" }, "comma", ["1.250"])).toEqual([1250]);
    expect(await values({ type: "decimal", decimalSymbol: "." }, "comma", ["1.250"])).toEqual([1.25]);
    expect(await values(undefined, "comma", ["12.50", "1.25"])).toEqual([12.5, 1.25]);
  },
  async trailingZeros({ type }) {
    const detected = async (trailingZeros) =>
      (await read(type, undefined, ["1.1", "1.10"], { more: { trailingZeros } })).field.type;
    expect([await detected("same"), await detected("differ")]).toEqual(["decimal", "text"]);
    const listed = await read(type, { type: "decimal" }, ["1.1", "1.10"], { more: { trailingZeros: "differ" } });
    expect([listed.field.mayBeCode, listed.values]).toEqual([true, ["1.1", "1.10"]]);
  },
});

/** For each step, its settings, and what it writes around one value. */
const writers = {
  "text-file-output": [{ header: false, separator: "|" }, /^(.*?)\r?\n$/],
  "xml-output": [{}, /<v>(.*)<\/v>/],
};

const writes =
  (fieldType, value, field, setting, text) =>
  async ({ type }) => {
    const [settings, around] = writers[type];
    async function written(spelling) {
      const { folder } = await runStep(
        type,
        { ...settings, file: "out", fields: [{ name: "v", ...spelling }] },
        { input: { fields: { v: fieldType }, rows: [[value]] }, conventions: { zone: "UTC" } },
      );
      return around.exec(readFileSync(join(folder, "out"), "utf8"))[1];
    }
    expect(await written({ ...field, ...setting })).toBe(text);
    expect(await written(field)).not.toBe(text);
  };

testGroup("writing", {
  mask: writes("date", "2024-04-03", {}, { mask: "dd/MM/yyyy" }, "03/04/2024"),
  decimalSymbol: writes("decimal", "1.5", {}, { decimalSymbol: "," }, "1,5"),
  groupingSymbol: writes("integer", 1234, { mask: "#,##0" }, { groupingSymbol: "'" }, "1'234"),
  currencySymbol: writes("decimal", "1.5", { mask: "¤0.00" }, { currencySymbol: "€" }, "€1.50"),
  rounding: writes("decimal", "1.21", { mask: "0.0" }, { rounding: "ceiling" }, "1.3"),
  locale: writes("date", "2024-10-03", { mask: "MMMM" }, { locale: "de-DE" }, "Oktober"),
  zone: writes("instant", "2024-01-01T00:30:00Z", { mask: "HH:mm" }, { zone: "Asia/Tokyo" }, "09:30"),
  scale: writes("decimal", "1.5", {}, { scale: 3 }, "1.500"),
});
