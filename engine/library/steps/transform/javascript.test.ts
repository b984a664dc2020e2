import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { defaultConventions } from "../../../../shared/flow.ts";
import { importFlow } from "../../../kettle/importer/import-flow.ts";
import { scriptFunctions } from "../../../compute/script/reference.ts";
import { renameInScripts } from "../../../compute/script/references.ts";
import { runStep } from "../../../testing/run.ts";
import javascript from "./javascript.ts";

const numbers = { fields: { n: "integer" }, rows: [[1], [2], [3]] };
const kettle = { conversion: "kettle" };

function run(script, made = {}, { settings = {}, ...options } = {}) {
  const fields = Object.entries(made).map(([name, type]) => ({ name, type }));
  return runStep("javascript", { script, fields, ...settings }, { input: numbers, ...options });
}

const lastColumn = ({ rows }) => rows.map((row) => row.at(-1));

function plan(script, warn = () => {}) {
  const input = [
    { name: "n", type: "integer" },
    { name: "s", type: "text" },
  ];
  const context = { input, warn, conventions: defaultConventions, environment: { data: { flow: {} } } };
  return javascript.plan(javascript.settings.parse({ script, fields: [{ name: "x" }] }), context);
}

describe("variables", () => {
  test.each([
    ["var x = n * 2", "stateless"],
    ["if (n) x = 1; else x = 2", "stateless"],
    ["var x = ''; for (var i = 0; i < n; i++) x += i", "stateless"],
    ["function f(v) { var t = v + k; return t }; var k = 1; const x = f(n)", "stateless"],
    ["try { x = JSON.parse(s) } catch (error) { x = null }", "stateless"],
    ["if (n) x = 1", "ordered"],
    ["var x; x = (x || 0) + n", "ordered"],
    ["function f() { return k }; var x = f(); var k = n", "ordered"],
    ["n && (k = n); var x = k", "ordered"],
    ["var x = 1; if (n) trans_Status = SKIP_TRANSFORMATION", "ordered"],
    ["Math.seen = (Math.seen || 0) + 1; var x = Math.seen", "ordered"],
    ["var x = eval('1')", "ordered"],
    ["var x = getProcessCount('r')", "ordered"],
  ])("%s is %s", async (script, kind) => expect((await plan(script)).kind).toBe(kind));

  test("last from the start script, over batches, to the end script", async () => {
    const settings = {
      startScript: "LoadScriptFromTab('L'); let sum = 0",
      endScript: "addRow({ x: twice(sum) + last })",
      libraries: [{ name: "L", script: "function twice(v) { return v * 2 }" }],
    };
    const result = await run("sum += n; var x = sum; last = n", { x: "integer" }, { settings, batchRows: 2 });
    expect(result.rows).toEqual([
      [1, 1],
      [2, 3],
      [3, 6],
      [3, 15],
    ]);
  });

  test("a field does not hide a function that is only called", async () => {
    const input = { fields: { year: "text", day: "date" }, rows: [["old", "2024-02-29"]] };
    expect(lastColumn(await run("var x = year(day)", { x: "integer" }, { input }))).toEqual([2024]);
  });

  test("any field name can be read and written, and never becomes code", async () => {
    const name = 'a"]; throw 1; //';
    const input = { fields: { [name]: "integer" }, rows: [[4]] };
    const result = await run(
      `this["b c"] = field(${JSON.stringify(name)}) + this[${JSON.stringify(name)}]`,
      { "b c": "integer" },
      { input },
    );
    expect(result.rows).toEqual([[4, 8]]);
  });
});

describe("rows", () => {
  test.each([1, 2, 100])("are added ahead of their row, in batches of %i", async (batchRows) => {
    const result = await run(
      "for (let i = 0; i < n; i++) addRow({ x: i }); if (n == 2) throw 'no'; if (n == 1) skipRow(); var x = 9",
      { x: "integer" },
      { batchRows },
    );
    expect(result.rows).toEqual([
      [1, 0],
      [3, 0],
      [3, 1],
      [3, 2],
      [3, 9],
    ]);
    expect(result.rejected).toEqual(["Script line 1 failed (no)"]);
  });

  test("an error names the line, also inside a function or a built-in", async () => {
    const result = await run(
      "function f(v) {\n  return v.a.b;\n}\nif (n == 1) f({});\nif (n == 2) str2date('x', 'dd.MM.yyyy');",
    );
    expect(result.rejected).toEqual([
      expect.stringMatching(/^Script line 2 failed \(Cannot read/),
      expect.stringMatching(/^"x" is not a.*Script line 5/),
    ]);
    await expect(plan("var x = 1;\nvar = 2")).rejects.toThrow("Script line 2: Unexpected token");
    await expect(plan("var y = 1")).rejects.toThrow("never sets the variable x");
  });

  test("stay skipped or rejected if the script catches that", async () => {
    const result = await run("try { if (n == 1) skipRow(); if (n == 2) rejectRow('is two', 'n') } catch {}");
    expect([result.rows, result.rejected]).toEqual([[[3]], ["n is two"]]);
  });

  test("ABORT ends the rows, and ERROR the run", async () => {
    expect((await run("if (n == 2) trans_Status = ABORT_TRANSFORMATION")).rows).toEqual([[1]]);
    expect((await run("if (n == 2) trans_Status = ERROR_TRANSFORMATION")).status).toBe("failure");
  });

  test("an endless loop can be stopped", async () => {
    const stop = new AbortController();
    setTimeout(() => stop.abort(), 300);
    expect(
      (await run("[1].forEach(() => { while (true) try { n++ } catch {} })", {}, { signal: stop.signal })).status,
    ).toBe("stopped");
  });
});

describe("values", () => {
  test("of 17 digits serve as numbers, if a float is spelt so", async () => {
    const input = { fields: { lon: "decimal" }, rows: [["-143.70981523926278"]] };
    expect(lastColumn(await run("var x = Math.sin(lon)", { x: "float" }, { input }))).toEqual([
      Math.sin(-143.70981523926278),
    ]);
  });

  test("never lose digits silently", async () => {
    const input = { fields: { i: "integer", d: "decimal" }, rows: [["9007199254740993", "12345678901234567890.12"]] };
    const exact = await run(
      "var a = i + 1n, b = d.add('0.01'), c = `${i} ${d}`",
      { a: "integer", b: "decimal", c: "text" },
      { input },
    );
    expect(exact.rows[0].slice(2)).toEqual([
      "9007199254740994",
      "12345678901234567890.13",
      "9007199254740993 12345678901234567890.12",
    ]);
    for (const [script, message] of [
      ["i | 1", "BigInt"],
      ["Math.sqrt(d)", "more digits"],
      ["1e18", "lost digits"],
      ["i * i", "too large"],
      ["1.5", "whole number"],
      ["NaN", "not an integer"],
    ]) {
      expect((await run(`var x = ${script}`, { x: "integer" }, { input })).rejected).toEqual([
        expect.stringContaining(message),
      ]);
    }
  });

  const numbers = {
    fields: { a: "decimal", b: "decimal", m: "decimal", i: "integer", big: "integer", f: "float" },
    rows: [["1234567.891", "7654321.123", "1000000.1", 94906267, "9007199254740993", 0.1]],
  };

  test.each([
    ["x = a * b", "decimal", "9449779085858.861593"],
    ["x = m - 1000000", "decimal", "0.1"],
    ["x = 1000000.1 - 1000000", "decimal", "0.1"],
    ["x = -(a /* ) */ * (b)) + a*b", "decimal", "0"],
    ["x = Math.round(a * b * 1e5) / 1e5", "decimal", "9449779085858.86159"],
    ["x = m / 3", "decimal", "333333.36666666666666666666666666666667"],
    ["x = m; x -= 999999; x--", "decimal", "0.1"],
    ["var o = { k: [m] }, n = 0; o.k[n++] -= 999998; --o.k[0]; x = o.k[0]-- + o.k[0] + n", "decimal", "2.2"],
    ["x = 1000; for (var n = 0; n < 360; ++n) x *= 1 + 0.05 / 12; x = x.toFixed(2)", "decimal", "4467.74"],
    ["x = [a * b === b * a, a * b > a * b - 1e-6, 'is ' + a * b].join()", "text", "true,true,is 9449779085858.861593"],
    ["x = Math.sqrt(m / 3) > 577 && num2str(m / 3, '0.00')", "text", "333333.37"],
    ["x = [m / 0, null + 1, '2' * 3, 1 + '1', f * 3].join()", "text", "Infinity,1,6,11,0.30000000000000004"],
    ["x = i * i", "integer", "9007199515875289"],
    ["x = i * i % 10", "integer", 9],
    ["x = big + 1", "integer", "9007199254740994"],
    ["x = String(i / 3)", "text", "31635422.333333332"],
  ])("are calculated exactly: %s", async (script, x, expected) => {
    const { rows, rejected } = await run(script, { x }, { input: numbers });
    expect([rejected, rows[0]?.at(-1)]).toEqual([[], expected]);
  });

  test("dates are in the flow's zone, and keep their microseconds", async () => {
    const input = { fields: { t: "instant" }, rows: [["2024-07-01T22:30:00.000001Z"]] };
    const script =
      "var a = t.getHours(), b = t, c = new Date(2024, 0, 1), d = new Date('2024-01-01 10:00'); c.setMonth(6)";
    const result = await run(
      script,
      { a: "integer", b: "datetime", c: "instant", d: "datetime" },
      { input, conventions: { zone: "Europe/Berlin" } },
    );
    expect(result.rows[0].slice(1)).toEqual([
      0,
      "2024-07-02T00:30:00.000001",
      "2024-06-30T22:00:00Z",
      "2024-01-01T10:00:00",
    ]);
  });
});

describe("built-in functions", () => {
  test("give what their examples say", async () => {
    const examples = scriptFunctions.map(({ example }) => example.split(" → ")).filter((parts) => parts.length === 2);
    const result = await run(`var x = JSON.stringify([${examples.map(([call]) => call).join(",\n")}])`, { x: "text" });
    expect(JSON.parse(lastColumn(result)[0])).toEqual(examples.map(([, expected]) => JSON.parse(expected)));
  });

  test("with effects do nothing in a preview, and say so", async () => {
    const [preview, real] = [
      await run("createFolder('made')", {}, { preview: true }),
      await run("createFolder('made')"),
    ];
    expect([preview, real].map(({ folder }) => existsSync(join(folder, "made")))).toEqual([false, true]);
    expect(preview.log).toContain("createFolder does nothing in a preview");
  });

  test("can wait for a database", async () => {
    const result = await run(
      "var x = fireToDB('db', 'select ' + n + ' * 2')[0][0]",
      { x: "integer" },
      { connections: { db: { type: "sqlite", file: "db.sqlite" } }, files: { "db.sqlite": "" } },
    );
    expect(lastColumn(result)).toEqual([2, 4, 6]);
  });
});

describe("scripts from Kettle", () => {
  test("have Java's calendar, formats and strings", async () => {
    const script = `var c = java.util.Calendar.getInstance(); c.setTime(new Date(2024, 0, 31));
      c.set(java.util.Calendar.MONTH, n); c.set(c.DATE, 1); c.add(c.DAY_OF_MONTH, -1);
      var x = new java.text.SimpleDateFormat("d MMM", java.util.Locale.US).format(c.getTime()).replaceAll("\\\\s", "-");`;
    expect(
      lastColumn(await run(script, { x: "text" }, { conventions: kettle, settings: { dialect: "kettle" } })),
    ).toEqual(["31-Jan", "29-Feb", "31-Mar"]);
  });

  test("have Value objects in compatibility mode", async () => {
    const input = { fields: { a: "text", b: "text" }, rows: [["1.2", "1.2"]] };
    const script =
      "var x = (a.getString() == b.getString()) + a.getString().split('\\\\.')[1]; b.replace('.', '').lpad(3, '0')";
    expect(
      (
        await run(
          script,
          { x: "text" },
          { input, conventions: kettle, settings: { compatibility: true, dialect: "kettle" } },
        )
      ).rows,
    ).toEqual([["1.2", "012", "true2"]]);
  });

  test("are imported with `for each`, and other Java is reported by line", async () => {
    const imported = (script) =>
      importFlow(
        Buffer.from(`<transformation><step><name>S</name><type>ScriptValueMod</type><compatible>N</compatible><jsScripts><jsScript>
        <jsScript_type>0</jsScript_type><jsScript_name>Main</jsScript_name><jsScript_script>${script}</jsScript_script></jsScript></jsScripts></step></transformation>`),
        "a.ktr",
      );
    expect((await imported("for each (var v in trim(a)) {}")).flow.steps[0].settings.script).toBe(
      "for (var v of Object.values(trim(a) ?? [])) {}",
    );
    const { report } = await imported(
      "var a = new java.util.Date();\nvar f = new java.io.FileReader('x');\n_step_.getTrans();",
    );
    expect(report.unsupported.map(({ reason }) => reason)).toEqual([
      "Main line 2 uses java.io.FileReader",
      "Main line 3 uses _step_.getTrans",
    ]);
  });
});

describe("in the designer", () => {
  test("a + that joins text to a number is pointed out", async () => {
    const script = 'var x = "Total: " + n + s; var t = s.trim(); x = t + n * 2; x = N';
    const marked = [];
    await plan(script, (_message, _setting, range) => marked.push(script.slice(...range)));
    expect(marked).toEqual(["t + n * 2", "N"]);
  });

  test("a renamed field is followed, and names of inner scopes are not", () => {
    const renameInScript = (text, from, to) => renameInScripts([text], new Map([[from, to]]))[0];
    const script = 'var x = { a, b: o.a + field("a") }; list.map((a) => a)';
    expect(renameInScript(script, "a", "c")).toBe('var x = { a: c, b: o.a + field("c") }; list.map((a) => a)');
    expect(renameInScript("var x = a", "a", "unit price")).toBe('var x = field("unit price")');
  });
});
