import { expect, test } from "vitest";
import { rowPath } from "../../../connectors/formats/xml/xml-paths.ts";
import { xmlRows } from "../../../connectors/formats/xml/xml-rows.ts";
import { everyField, everyType } from "../../../testing/every-type.ts";
import { runStep } from "../../../testing/run.ts";

const read = (content, settings = {}) =>
  runStep("xml-input", { file: "a.xml", ...settings }, { files: { "a.xml": content } });
const fieldsAt = (...paths) => paths.map((path, index) => ({ name: `f${index}`, path }));

test.each(["UTF-8", "ISO-8859-1", "UTF-16LE"])("gives back every type in %s", async (encoding) => {
  const { folder } = await runStep("xml-output", { file: "a.xml", encoding }, { input: everyType });
  const fields = everyField.with(8, { name: "binary", type: "text" });
  expect((await runStep("xml-input", { file: "a.xml", rows: "/rows/row", fields }, { folder })).rows).toEqual(
    everyType.rows,
  );
});

test("a control character fails its row in place of spoiling the file", async () => {
  const { rejected } = await runStep(
    "xml-output",
    { file: "a.xml" },
    { input: { fields: { a: "text" }, rows: [["\x07"]] } },
  );
  expect(rejected).toEqual([expect.stringContaining("control character")]);
});

const shop = `<s:shop xmlns="urn:a" xmlns:s="urn:s" v="1"><head>H</head>
  <order id="1"><line>a</line><line s:k="x">b<![CDATA[&]]></line><zip>01</zip></order>
  <order id="2"><line>c</line><zip>02</zip></order><foot>F</foot></s:shop>`;

test.each([
  ["../../@v", "1,1,1"],
  ["../zip", "01,01,02"],
  ["../../foot", "F,F,F"],
  ["/s:shop/foot", "F,F,F"],
  ["concat(., //foot)", "aF,b&F,cF"],
  ["count(preceding-sibling::line)", "0,1,0"],
  ["@s:k", ",x,"],
  ["@*[1]", ",x,"],
  ["text()", "a,b&,c"],
  ["name(..)", "order,order,order"],
])("the path %s gives the same whether or not the file is streamed", async (path, expected) => {
  for (const rows of ["/s:shop/order/line", "//line"])
    expect((await read(shop, { rows, fields: fieldsAt(path) })).rows.join()).toBe(expected);
});

test("plain paths give rows before the document has ended", async () => {
  function* endless() {
    yield "<a>";
    for (;;) yield "<b/>";
  }
  expect((await xmlRows(endless(), rowPath("/a/b"), 0, (row) => row.nodeName).next()).value).toEqual(["b"]);
});

test("detects the rows, also of a lone one, and tells of lists within them", async () => {
  const result = await read(shop);
  expect([result.fields.map(({ name }) => name), ...result.rows]).toEqual([
    ["id", "line", "line_2_k", "line_2", "zip"],
    [1, "a", "x", "b&", "01"],
    [2, "c", null, null, "02"],
  ]);
  expect(result.log).toContain("set Rows to /s:shop/order/line");
  expect((await read("<a><b><c>1</c><d>x</d></b></a>")).fields.map(({ name }) => name)).toEqual(["c", "d"]);
});

test("plain entities are read, and all others refused", async () => {
  const withEntities = (entities) =>
    read(`<!DOCTYPE a [${entities}]><a><b>&e;</b></a>`, { rows: "/a/b", fields: fieldsAt(".") });
  expect((await withEntities('<!ENTITY e "caf&#233;">')).rows).toEqual([["café"]]);
  expect((await withEntities('<!ENTITY e SYSTEM "a.xml">')).error.message).toContain(
    "external entities, which are refused",
  );
  expect((await withEntities('<!ENTITY d "ha"><!ENTITY e "&d;&d;">')).error.message).toContain("is not plain text");
});

test("errors name the place and the cause", async () => {
  expect((await read("<a>".repeat(100_000))).error.message).toContain("nested more than 500 deep");
  expect((await read("<a>\n<b></a>")).error.message).toContain("a.xml line 2 cannot be read as XML");
  expect((await read(shop, { rows: "/shop/order", fields: fieldsAt("zip") })).error.message).toContain(
    "its outer element is s:shop",
  );
  expect((await read(shop, { rows: "//order", fields: fieldsAt("zap") })).error.message).toContain("no row has zap");
  expect((await read(shop, { rows: "//order[", fields: fieldsAt("zip") })).error.message).toContain(
    "is not understood",
  );
});
