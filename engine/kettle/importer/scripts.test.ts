import { join } from "node:path";
import { expect, test } from "vitest";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { runFlow } from "../../app/runs/run-flow.ts";
import { kjb, ktr } from "../../testing/kettle.ts";
import { runTestFlow } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { importFlow } from "./import-flow.ts";

const field = [
  { name: "word", type: "String", nullif: "tea" },
  { name: "price", type: "BigNumber", nullif: "1.25" },
  { name: "day", type: "Date", format: "yyyy-MM-dd", nullif: "2020-03-04" },
];
const source = { name: "Rows", type: "RowGenerator", limit: 1, fields: { field } };
const withScripts = (texts, compatible = "N") => {
  const jsScript = texts.map((text, role) => ({ jsScript_type: role, jsScript_name: "Tab", jsScript_script: text }));
  const fields = { field: { name: "result", type: "String" } };
  return ktr([source, { name: "Script", type: "ScriptValueMod", compatible, jsScripts: { jsScript }, fields }]);
};
const withEntry = (script) => kjb([{ name: "Script", type: "EVAL", script }]);
const reasons = async (text) =>
  (await importFlow(Buffer.from(text), join(scratch(), "flow"))).report.unsupported.map(({ reason }) => reason);

test.for([
  [
    'org.apache.commons.lang.StringUtils.substringAfterLast("a.b.c", ".") + org.apache.commons.lang3.StringUtils.isNumeric("")',
    "cfalse",
  ],
  [
    'new java.math.BigInteger(1, java.security.MessageDigest.getInstance("MD5").digest(word.getBytes())).toString(16)',
    "7239ea2b5dc943f61f3c0a0276c20974",
  ],
  [
    'new java.lang.String(java.util.Base64.getDecoder().decode("dGVh")) + java.lang.Integer.toHexString(-1)',
    "teaffffffff",
  ],
  [
    '(m = java.util.regex.Pattern.compile("(E)(.)", 2).matcher(word), m.find() + m.group(2) + m.groupCount())',
    "truea2",
  ],
  ['new java.io.File("in/", "a.txt").getParent() + new java.io.File(".").isDirectory()', "intrue"],
  ['java.lang.Integer.parseInt("ff", 16) + org.apache.commons.io.FilenameUtils.getBaseName("a/b.c.d")', "255b.c"],
  ['new java.text.SimpleDateFormat("yyyy-MM-dd").format(day).replace("-", "")', "20200304"],
  ['java.util.UUID.randomUUID().toString().replace("-", "").length()', "32"],
  [
    'new java.lang.StringBuffer("a-b-c").reverse().toString().replace("-", "") + new java.lang.StringBuffer("!")',
    "cba!",
  ],
  ['_step_.getVariable("NOT_SET", "a") == _step_.environmentSubstitute("a")', "true"],
  ["new java.lang.String(word).charAt(1)", "101"],
  ['new java.lang.String("é".getBytes("UTF-8"), "ISO-8859-1")', "Ã©"],
  ['price.setScale(1, java.math.BigDecimal.ROUND_HALF_UP) + "|" + price.intValue()', "1.3|1"],
  ['new java.lang.Long("5") + 1 + "|" + new java.lang.Double(2).toString()', "6|2.0"],
  ['("" + day.clone()).replace(/00 \\S+/, "00")', "Wed Mar 04 00:00:00 2020"],
  ["day instanceof java.util.Date", "true"],
  ['getInputRowMeta().getString(row, "word", "") + getInputRowMeta().getValueMeta(1).getNumber(row[1])', "tea1.25"],
  [
    '(map = new java.util.HashMap(), map.put("a", 1), map.put("b", 2), map.remove("a"), map.keySet().iterator().next())',
    "b",
  ],
])("%s is %s", async ([code, wanted]) => {
  const result = await runTestFlow(withScripts([`var result = ${String(code)};`]));
  expect(result.error?.message ?? result.rows("Script")[0].at(-1)).toBe(wanted);
});

test.for([
  [withScripts(["var now = java.util.Calendar.getInstance();\nnow.roll(5, 1);"]), "Tab line 2 uses the method roll"],
  [withScripts(["var map = new java.util.HashMap();\nmap.contains(1);"]), "Tab line 2 uses the method contains"],
  [withScripts(["importPackage(java.lang);\nnew StringBuilder().indexOf(1);"]), "Tab line 2 uses the method indexOf"],
  [withScripts(["var list = [];\nlist.add(word);"]), "Tab line 2 uses the method add"],
  [withEntry("parent_job.getResult();"), "Script line 1 uses the method getResult"],
  [withScripts(["importPackage(java.util);\nnew Random();"]), "Tab line 2 uses Random"],
  [withScripts(["word.getString();"]), "Tab line 1 uses word.getString"],
  [withScripts(['word.instr("e");'], "Y"), "Tab line 1 uses word.instr"],
  [withScripts(["String.trim(word);"]), "Tab line 1 uses String.trim"],
  [
    withScripts(["java.util.Calendar.getInstance(java.util.Locale.UK);"]),
    "Tab line 1 uses a Calendar of another zone or language",
  ],
  [withEntry('true;\nnew java.io.FileReader("a").read();'), "Script line 2 uses java.io.FileReader"],
  [withEntry("previous_result.setNrErrors(0);"), "Script line 1 uses the method setNrErrors"],
  [withEntry("nr > 1;"), "Script line 1 uses nr"],
  [withEntry("previous_result.getRows().clear();"), "A script cannot change the result rows"],
])("what would throw is reported on import (%#)", async ([text, reason]) => {
  expect(await reasons(text)).toEqual([reason]);
});

test("with gives a script the functions of Math", async () => {
  const result = await runTestFlow(withScripts(["with (Math) { var result = pow(2, 3) + word; }"]));
  expect(result.error?.message ?? result.rows("Script")[0].at(-1)).toBe("8tea");
});

test("what another tab defines is not reported", async () => {
  const start = "String.prototype.shout = function () {}; var tools = { tidy: function () {} }; function clean() {}";
  expect(await reasons(withScripts(["clean(tools.tidy(word.shout()));", start]))).toEqual([]);
});

test("a job's script keeps the result rows in a variable, and takes them apart again", async () => {
  const script = `var all = previous_result.getRows();
    if (all == null && (all.size() = 0)) false;
    parent_job.setVariable("WORDS", all);
    var words = parent_job.getVariable("WORDS").replace("[", "").replace("]", "").split(",");
    for each (var each in all.toArray()) parent_job.setParameterValue("LAST", each.getString("word", "").length());
    parent_job.activateParameters();
    words.join() == "tea, tea" && parent_job.getVariable("LAST") == 3;`;
  const folder = scratch({
    "rows.ktr": ktr([
      { ...source, limit: 2, fields: { field: field[0] } },
      { name: "Keep", type: "RowsToResult" },
    ]),
    "main.kjb": kjb([
      { name: "Rows", type: "TRANS", filename: "rows.ktr" },
      { name: "Script", type: "EVAL", script },
    ]),
  });
  const { result } = await runFlow(await loadFlow(join(folder, "main.kjb")));
  expect(result.status, result.log).toBe("success");
});

test.for([
  ["word.getString() === 'tea' || day.getDate() - day.getDate()", ["with ===", "subtracts two Dates"]],
  ["word.getString() == word.getString() || new Date().getDate() - 1", []],
])("in compatibility mode the report names what Values give as objects: %s", async ([code, wanted]) => {
  const text = withScripts([`var result = ${String(code)}`], "Y");
  const { differences } = (await importFlow(Buffer.from(text), join(scratch(), "flow"))).report;
  expect(differences.map(({ reason }) => reason)).toEqual(wanted.map((part) => expect.stringContaining(part)));
});

test.for([
  ['paid ? "p" : "u"', ["On line 1, its script tests paid"]],
  ["1;\nif (!paid) result = day < seen", ["On line 2, its script tests", "On line 2, its script compares two Dates"]],
  ["paid == true && day.getTime() < seen.getTime() && word < word", []],
  ["1; switch (word) { case 'tea': result = 2 }", ["switches on a field"]],
  ["1; switch (trim(word)) { case 'tea': result = 2 }", []],
  ["word === 'tea' ||\nword === 'milk'", ["On lines 1, 2, its script compares a field with ==="]],
  ["word !== null && word == 'tea' && day == seen && typeof word != 'undefined' && !word", []],
  ["1; var last; if (word != last) result = 2; last = word", ["compares two fields with !="]],
  ["1; word = trim(word); if (word === 'tea') result = 2", []],
  ["1; var due = dateAdd(day, 'd', 1); result = due < new Date()", ["compares two Dates"]],
  ["day - seen", ["subtracts two Dates"]],
  ["queried ? opened < closed : typeof word", ["tests queried", "If they are Dates", "the type of word"]],
  ["decode(word, 'tea', 1) +\n['tea'].indexOf(word) + word.indexOf(word)", ["On lines 1, 2, its script looks for"]],
  ["parseInt(word) + parseInt(word, 10)", ["no radix"]],
  ["[dateAdd(day, 'wd', 3), dateAdd(day, 'wd', -3), dateAdd(day, 'ms', 1)]", ["working days", "milliseconds"]],
  ["Math.floor(queried * 100)", ["If that is a BigNumber"]],
  ["str2date(word, 'dd/MM/YYYY')", ["the mask dd/MM/YYYY"]],
  ["date2str(day, 'dd/MM/YYYY') + date2str(day, 'MMMM', 'pt')", []],
  ["date2str(day, 'MMMM', 'ru')", ['the language "ru"']],
  ["is(paid); function is(flag) { return flag ? 1 : 0 }", ["tests flag"]],
  ["word.replace('t', 'p', 'g')", ["a third argument"]],
  ["price * 3", ["exactly with the BigNumber price"]],
  ["1; var paid = false; if (paid) result = 2", []],
])("the report names where a script gives another answer in Kettle: %s", async ([code, wanted]) => {
  const fields = { field: [...field, { name: "paid", type: "Boolean" }, { name: "seen", type: "Date" }] };
  const jsScripts = { jsScript: { jsScript_type: 0, jsScript_script: `var result = ${String(code)}` } };
  const text = ktr([
    { ...source, fields },
    { name: "Script", type: "ScriptValueMod", compatible: "N", jsScripts },
  ]);
  const { differences } = (await importFlow(Buffer.from(text), join(scratch(), "flow"))).report;
  expect(differences.map(({ reason }) => reason)).toEqual(wanted.map((start) => expect.stringContaining(start)));
});
