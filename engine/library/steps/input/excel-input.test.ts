import * as sheetjs from "@e965/xlsx";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scanPart } from "../../../connectors/formats/excel/scan-part.ts";
import { runStep } from "../../../testing/run.ts";
import { xlsxOf, zipOf } from "../../../testing/workbooks.ts";

const read = (content, settings = {}, options = {}) =>
  runStep("excel-input", { file: "a.xlsx", ...settings }, { files: { "a.xlsx": content }, ...options });
const typesOf = ({ fields }) => fields.map(({ name, type }) => `${name} ${type}`);
const formatted = (v, z) => ({ t: "n", v, z });

function workbook(sheets, bookType = "xlsx", more = {}) {
  const book = Object.assign(sheetjs.utils.book_new(), more);
  for (const [name, rows] of Object.entries(sheets))
    sheetjs.utils.book_append_sheet(book, sheetjs.utils.aoa_to_sheet(rows), name);
  return sheetjs.write(book, { bookType, type: "buffer", bookSST: true });
}

test.each(["xlsx", "xls", "ods"])("in %s, a cell that is merged over rows is the value of each", async (bookType) => {
  const sheet = sheetjs.utils.aoa_to_sheet([
    ["Year", "Branch", "Item", "Freight"],
    [2024, "Leeds", "Tea", 5],
    [null, null, "Cup", null],
    [null, "York", "Pot", 8],
    [2025, null, "Lid", 2],
    [2026, null, "Mug", 3],
  ]);
  sheet["!merges"] = ["A2:A4", "B2:B3", "B4:B5", "D2:D3"].map((range) => sheetjs.utils.decode_range(range));
  const content = sheetjs.write(sheetjs.utils.book_new(sheet, "One"), { bookType, type: "buffer" });
  const shown = async (settings) => (await read(content, settings)).rows.slice(1).join(" ");
  const rest = "2024,York,Pot,8 2025,York,Lid,2 2026,,Mug,3";
  expect((await read(content)).rejected).toEqual([expect.stringMatching(/Freight.*merged.*mergedCells/)]);
  expect(await shown({})).toBe(rest);
  expect(await shown({ mergedCells: "labels" })).toBe(`2024,Leeds,Cup, ${rest}`);
  expect(await shown({ mergedCells: "repeat" })).toBe(`2024,Leeds,Cup,5 ${rest}`);
  expect(await shown({ mergedCells: "first" })).toBe(",,Cup, ,York,Pot,8 2025,,Lid,2 2026,,Mug,3");
});

test("a sheet that goes on with the table under no headings is not passed over", async () => {
  const rows = (from) => [1, 2, 3, 4, 5].map((at) => [`Plant ${"abcdefghij"[from + at - 1]}`, "Leeds", from + at]);
  const One = [["Name", "Town", "Qty"], ...rows(0)];
  const fields = [{ name: "Name" }, { name: "Qty", type: "integer" }];
  const outcome = (sheets, settings = {}) =>
    read(workbook(sheets), settings).then(({ error, rows }) => error?.message ?? rows.length);
  for (const settings of [{}, { fields }]) {
    for (const Two of [rows(5), rows(5).slice(0, 1), [["Page 2"], [], ...rows(5)]])
      expect(await outcome({ One, Two }, settings)).toMatch(/\(Two\) has no headings.*sheet One.*Set Sheet/);
    expect(await outcome({ One, Two: rows(5) }, { ...settings, sheet: "One" })).toBe(5);
    for (const Two of [
      [["Grower", "Place", "Stock"], ...rows(5)],
      [
        ["Total", 15],
        ["Count", 5],
      ],
      [["Leeds"], ["York"]],
      [["Notes"]],
    ])
      expect(await outcome({ One, Two }, settings)).toBe(5);
  }
  expect(await outcome({ One: rows(0), Two: rows(5) })).toMatch(/same columns on the sheets One and Two/);
  expect(await outcome({ One: rows(0), Two: rows(5) }, { sheet: "*" })).toBe(10);
  expect(await outcome({ One, Two: rows(5) }, { sheet: "*" })).toMatch(/\(Two\)/);
  expect(await outcome({ One, Two: rows(5) }, { sheet: "*", fields })).toMatch(/\(Two\)/);
});

test("a merged number repeats only where it is a label, and each field has its own answer", async () => {
  const bookWith = (heading, value) => {
    const sheet = sheetjs.utils.aoa_to_sheet([
      [heading, "Item", "Freight"],
      [value, "Tea", 5],
      [null, "Cup", null],
      [value, "Pot", 8],
    ]);
    sheet["!merges"] = ["A2:A3", "C2:C3"].map((range) => sheetjs.utils.decode_range(range));
    return sheetjs.write(sheetjs.utils.book_new(sheet, "One"), { bookType: "xlsx", type: "buffer" });
  };
  const second = async (name, value, merged) => {
    const fields = [{ name }, { name: "Item" }, { name: "Freight", type: "integer", merged }];
    const { rows, rejected } = await read(bookWith(name, value), { fields });
    return rejected[0] ?? rows[1];
  };
  for (const [name, value] of Object.entries({
    "Invoice Amount": 5000,
    Headcount: 12,
    "No of guests": 4,
    Fee: "15,50 €",
  }))
    expect(await second(name, value, "each")).toMatch(new RegExp(`^${name}.*merged`));
  for (const name of ["Invoice", "Customer no", "Order number"])
    expect(await second(name, 4711, "once")).toEqual(["4711", "Cup", null]);
  expect(await second("Order", 7, "each")).toEqual(["7", "Cup", 5]);
});

test("a row in doubt is read or left out as it was answered", async () => {
  const rows = [
    ["Payee", "Ref", "Amount"],
    ["Opening balance", null, 1000],
    ["Ann", "A1", 43.17],
    ["Bo", "A2", 61.2],
  ];
  const book = sheetjs.utils.book_new(sheetjs.utils.aoa_to_sheet(rows), "One");
  const content = sheetjs.write(book, { bookType: "xlsx", type: "buffer" });
  for (const [is, count] of Object.entries({ data: 3, total: 2 })) {
    const result = await read(content, { knownRows: [{ row: "Opening balance, 1000", is }] });
    expect([result.rows.length, result.rejected]).toEqual([count, []]);
  }
});

const inline = (reference, text) => `<c r="${reference}" t="inlineStr"><is><t>${text}</t></is></c>`;
const header = `<row r="1">${inline("A1", "a")}${inline("B1", "b")}${inline("C1", "c")}</row>`;

describe.each(["xlsx", "xls", "xlsb"])("%s", (bookType) => {
  test("with only a file chosen, finds the table and its types", async () => {
    const rows = [
      [],
      [null, "Sales report"],
      [],
      [null, "Code", "Zip", "Day", "At", "Clock", "Amount", "Count", "Paid", "Typed in"],
      [
        null,
        "007",
        formatted(1234, "00000"),
        formatted(45322, "dd/mm/yyyy"),
        formatted(45322.5, "d-mmm h:mm"),
        formatted(0.75, "h:mm"),
        0.1 + 0.2,
        3,
        true,
        "31.01.2024",
      ],
      [],
      [
        null,
        12,
        formatted(98765, "00000"),
        formatted(59, "m/d/yy"),
        formatted(45323, "d-mmm h:mm"),
        formatted(1.5, "[h]:mm"),
        "1.204,50",
        4,
        false,
        formatted(45323, "m/d/yy"),
      ],
    ];
    const result = await read(workbook({ Empty: [[]], Sales: rows, Notes: [["x"]] }, bookType));
    expect(typesOf(result).join()).toBe(
      "Code text,Zip text,Day date,At datetime,Clock text,Amount decimal,Count integer,Paid boolean,Typed in date",
    );
    expect(result.rows).toEqual([
      ["007", "01234", "2024-01-31", "2024-01-31T12:00:00", "18:00:00", "0.3", 3, true, "2024-01-31"],
      ["12", "98765", "1900-02-28", "2024-02-01T00:00:00", "36:00:00", "1204.50", 4, false, "2024-02-01"],
    ]);
    expect(result.log).toContain("Only the sheet Sales is read, not Notes");
  });

  test("reads postcodes, negative durations and early dates as they are shown, and n/a among numbers as null", async () => {
    const shown = [
      formatted(1234, "[$-409]00000"),
      formatted(12345678, "00000\\-0000;@"),
      formatted(-1 / 24, "[h]:mm"),
      formatted(-18109, "yyyy-mm-dd"),
    ];
    const content = workbook(
      {
        One: [
          ["a", "b", "c", "d", "n"],
          [...shown, 1],
          [null, null, null, null, "n/a"],
        ],
      },
      bookType,
    );
    expect((await read(content)).rows).toEqual([
      ["01234", "01234-5678", "-01:00:00", "1850-06-01", 1],
      [null, null, null, null, null],
    ]);
  });

  const readAll = (books, settings = {}) => {
    const files = Object.fromEntries(books.map((sheets, at) => [`${at}.xlsx`, workbook(sheets, bookType)]));
    return runStep("excel-input", { file: "*.xlsx", ...settings }, { files });
  };

  test("a format that makes a code is kept, and one that only dresses an amount is not", async () => {
    const columns = [
      ["Customer", 12, '"K-"0000', "K-0012"],
      ["Invoice", 45, "000-000", "000-045"],
      ["Ledger", 4000.1, "0000.00", "4000.10"],
      ["Account", 4000.1, "0.00", "4000.10"],
      ["Phone", 2125550100, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(212) 555-0100"],
      ["Zip", 10115, "00000", "10115"],
      ["Odd", 12.5, "0000", "0012.5"],
      ["Net", 4000.1, "0.00", "4000.1"],
      ["Load", 12, '0" kg"', 12],
      ["People", 1200, "#\\ ##0", 1200],
      ["Fee", 5, '"$"#,##0', 5],
    ];
    const rows = [columns.map(([name]) => name), columns.map(([, value, code]) => formatted(value, code))];
    expect((await readAll([{ S: rows }])).rows).toEqual([columns.map((column) => column[3])]);
    expect((await readAll([{ S: rows }], { fields: [{ name: "Customer" }] })).rows).toEqual([["12"]]);
    const fields = [{ name: "Customer", asShown: true }];
    expect((await readAll([{ S: rows }], { fields })).rows).toEqual([["K-0012"]]);
  });

  test("amounts in several currencies keep them", async () => {
    const book = (value, code) => ({
      S: [
        ["Who", "Amount"],
        ["Ana", formatted(value, code)],
      ],
    });
    const result = await readAll([book(10, "[$$-409]#,##0.00"), book(-20.125, "#,##0.00 [$€-407]")]);
    expect(result.rows).toEqual([
      ["Ana", "$10.00"],
      ["Ana", "-€20.125"],
    ]);
    expect(result.log).toContain("Amount is text, as its cells are in $ and €");
  });

  test("types are detected over all workbooks, whatever the order of their columns", async () => {
    const result = await readAll([
      {
        S: [
          ["Key", "Amount"],
          [1, 10],
        ],
      },
      {
        S: [
          ["Amount", "Key"],
          [10.5, "A7"],
        ],
      },
    ]);
    expect(result.rows).toEqual([
      ["1", "10"],
      ["A7", "10.5"],
    ]);
  });

  test("a later workbook that goes on in another sheet stops the run, and other sheets are told of", async () => {
    const table = [
      ["No", "Who"],
      [1, "Ana"],
    ];
    for (const fields of [[], [{ name: "No" }]]) {
      expect((await readAll([{ S: table }, { S: table, More: table }], { fields })).error.message).toContain(
        "1.xlsx has the same columns on the sheets S and More",
      );
    }
    const { log } = await readAll([{ S: table }, { S: table, Notes: [["Checked"]] }]);
    expect(log).toContain("1.xlsx: Only the sheet S is read, not Notes");
  });

  test("a late value beside the table fails its row, however the sheet is cut into chunks", async () => {
    const rows = [...Array.from({ length: 2000 }, () => [null, 1]), ["left", 2], [null, 3, "right"]];
    const content = workbook({ One: rows }, bookType);
    expect((await read(content)).rejected).toEqual([
      expect.stringContaining("column A; set the column where the table starts"),
      expect.stringContaining("column C; list the fields"),
    ]);
    const listed = await read(content, { header: false, fields: [{ name: "n", type: "integer" }] });
    expect([listed.rows.at(-1), listed.rejected]).toEqual([[3], [expect.stringContaining("column A")]]);
  });

  test("counts days from 1904 where the workbook does", async () => {
    const content = workbook({ One: [["day"], [formatted(1, "yyyy-mm-dd")]] }, bookType, {
      Workbook: { WBProps: { date1904: true } },
    });
    expect((await read(content)).rows).toEqual([["1904-01-02"]]);
  });
});

test("a currency or a code that comes after the detected rows fails its row", async () => {
  const wide = (first) => [first, ...Array(499).fill(1)];
  const rows = [
    ["Other", ...Array.from({ length: 499 }, (_, at) => `c${at}`)],
    ...Array.from({ length: 100 }, () => wide(formatted(1.5, '"$"0.00'))),
    wide(formatted(2, '0.00" €"')),
    wide(formatted(3, '"K-"000')),
  ];
  expect((await read(workbook({ One: rows }), { totals: "keep" })).rejected).toEqual([
    expect.stringContaining('"€2.00" is in another currency than the $'),
    expect.stringContaining('"K-003" is formatted as a code'),
  ]);
});

test("a listed number fails a code or a second currency, unless bare numbers are asked for", async () => {
  const cells = [formatted(1.5, '"$"0.00'), formatted(2, '0.00" €"'), formatted(3, '"K-"000')];
  const content = workbook({ One: [["Other"], ...cells.map((cell) => [cell])] });
  const fields = [{ name: "Other", type: "decimal" }];
  expect((await read(content, { fields })).rejected).toEqual([
    expect.stringContaining('"€2.00" is in another currency'),
    expect.stringContaining('"K-003" is formatted as a code'),
  ]);
  expect((await read(content, { fields, bareNumbers: true })).rows.flat()).toEqual(["1.5", "2", "3"]);
});

test("an ods file's codes and currencies are known by what its cells show", async () => {
  const cell = (text, attributes = "") => `<table:table-cell ${attributes}><text:p>${text}</text:p></table:table-cell>`;
  const row = (...cells) => `<table:table-row>${cells.join("")}</table:table-row>`;
  const sale = (code, currency) =>
    row(
      cell(`K-00${code}`, `office:value-type="float" office:value="${code}"`),
      cell("5.00", `office:value-type="currency" office:currency="${currency}" office:value="5"`),
    );
  const rows = row(cell("Customer"), cell("Amount")) + sale(12, "USD") + sale(13, "EUR");
  const content = await zipOf({ "content.xml": `<table:table table:name="One">${rows}</table:table>` });
  expect((await read(content)).rows).toEqual([
    ["K-0012", "$5.00"],
    ["K-0013", "€5.00"],
  ]);
});

test("an empty cell between inline strings leaves later cells in their columns", async () => {
  const rows = `<row r="2">${inline("A2", "x")}${inline("C2", "z")}</row><row><c t="inlineStr"><is><t>p</t></is></c><c/><c t="str"><v>r</v></c></row>`;
  expect((await read(await xlsxOf(header + rows))).rows).toEqual([
    ["x", null, "z"],
    ["p", null, "r"],
  ]);
});

test("a formula gives its stored result, and fails its row if that is an error or missing", async () => {
  const cells = ["<c><f>25/2</f><v>12.5</v></c>", '<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "<c><f>A2</f></c>"];
  const result = await read(
    await xlsxOf(`<row>${inline("A1", "a")}</row>${cells.map((cell) => `<row>${cell}</row>`).join("")}`),
  );
  expect(result.rows).toEqual([["12.5"]]);
  expect(result.rejected).toEqual([
    'a "#DIV/0!" is the error of a formula',
    'a "a formula with no stored result" is the error of a formula',
  ]);
});

test("reads rich text, escapes and prefixes, without phonetic readings", async () => {
  const texts =
    '<x:sst><x:si><x:r><x:t>a &amp;</x:t></x:r><x:r><x:t xml:space="preserve"> b_x000D_</x:t></x:r><x:rPh><x:t>no</x:t></x:rPh></x:si><x:si><x:t><![CDATA[<&>]]></x:t></x:si></x:sst>';
  const rows = `<row><c t = 's' r='A2'><v>0</v></c><!-- <c> --><c t="s"><v>1</v></c></row>`;
  expect((await read(await xlsxOf(header + rows, { "xl/texts.xml": texts }))).rows).toEqual([["a & b\r", "<&>", null]]);
});

test("reads ods, with repeats, spaces and comments", async () => {
  const cell = (attributes, inner = "") => `<table:table-cell ${attributes}>${inner}</table:table-cell>`;
  const words = (text) => cell('office:value-type="string"', `<text:p>${text}</text:p>`);
  const content = `<o><table:table table:name="One"><table:table-row>${["a", "b", "c", "d"].map(words).join("")}</table:table-row>
    <table:table-row table:number-rows-repeated="2">
      ${cell('office:value-type="float" office:value="1.5" table:number-columns-repeated="2"', "<text:p>1,50</text:p>")}
      ${cell('office:value-type="date" office:date-value="2024-01-31"')}
      ${cell("", '<office:annotation><text:p>no</text:p></office:annotation><text:p>x<text:s text:c="2"/>y</text:p><text:p>z</text:p>')}
      ${cell('table:number-columns-repeated="16000"')}</table:table-row>
    <table:table-row table:number-rows-repeated="1048000">${cell("")}</table:table-row></table:table></o>`;
  const row = ["1.5", "1.5", "2024-01-31", "x  y\nz"];
  expect((await read(await zipOf({ "content.xml": content }))).rows).toEqual([row, row]);
});

test("finds listed fields by heading on each sheet, and names what is missing", async () => {
  const content = workbook({
    Jan: [
      ["Order ID", "n"],
      [1, 1.5],
      ["Total", 1.5],
    ],
    Feb: [["Title"], [], ["N", "order_id"], [2.5, 2], [2.5, "Total"]],
  });
  const fields = [
    { name: "order id", type: "integer" },
    { name: "n", type: "decimal", decimalSymbol: "," },
  ];
  expect((await read(content, { sheet: "*", fields, footerRows: 1 })).rows).toEqual([
    [1, "1.5"],
    [2, "2.5"],
  ]);
  expect((await read(content, { fields: [...fields, { name: "gone" }] })).error.message).toContain(
    'a.xlsx (Jan) has no column "gone"',
  );
  expect((await read(content, { sheet: "Mar" })).error.message).toContain('no sheet "Mar" (its sheets are: Jan, Feb)');
});

test("passes over a cover sheet, unless there is no other", async () => {
  const content = workbook({
    About: [["Exported today"]],
    Data: [
      ["a", "b"],
      [1, 2],
    ],
  });
  expect((await read(content)).rows).toEqual([[1, 2]]);
  expect((await read(content, { fields: [{ name: "b" }] })).rows).toEqual([["2"]]);
  expect((await read(workbook({ One: [["a"], [1]], Two: [["b"], [2]] }))).rows).toEqual([[1]]);
});

test("empty rows are skipped, kept or end the sheet, and values repeat", async () => {
  const content = workbook({ One: [["a", "b"], [1, "x"], [null, "y"], [], [3, "z"]] });
  const rowsWith = async (settings) => (await read(content, settings)).rows.join(" ");
  expect(await rowsWith({ emptyRows: "keep" })).toBe("1,x ,y , 3,z");
  expect(await rowsWith({ emptyRows: "stop" })).toBe("1,x ,y");
  expect(await rowsWith({ fields: [{ name: "a", type: "integer", repeat: true }], limit: 2 })).toBe("1 1");
});

test("never guesses day and month, and never drops a value outside the detected columns", async () => {
  expect((await read(workbook({ One: [["day"], ["03/04/2024"]] }))).error.message).toContain(
    "could have the day or the month first",
  );
  const long = await read(
    workbook({ One: [["a"], ...Array.from({ length: 3000 }, (_, index) => [index]), [1, "late"]] }),
  );
  expect(long.rejected).toEqual([expect.stringContaining("outside the detected columns (column B")]);
});

test("refuses what is no workbook, is cut short, declares entities or is a bomb", async () => {
  const errorOf = async (content) => (await read(content)).error.message;
  expect(await errorOf("a,b\n1,2\n")).toContain("use Text file input");
  expect(await errorOf(await xlsxOf("", { "xl/one.xml": `<worksheet><sheetData>${header}` }))).toContain("cut short");
  expect(await errorOf(await xlsxOf("", { "xl/one.xml": '<!DOCTYPE a [<!ENTITY b SYSTEM "b.txt">]><a/>' }))).toContain(
    "refused",
  );
  const bomb = await xlsxOf(header);
  bomb.writeUInt32LE(2 ** 31, bomb.lastIndexOf("PK\x01\x02") + 24);
  expect(await errorOf(bomb)).toContain("over 500 times its size");
  bomb.writeUInt32LE(5, bomb.lastIndexOf("PK\x01\x02") + 24);
  expect(await errorOf(bomb)).toContain("more than it declares");
});

test("a damaged sheet gives the same tags or error wherever its chunks are cut", async () => {
  const pieces = fc.constantFrom(
    "<c",
    ' r="A1"',
    ">",
    "/>",
    "</c>",
    "<v>",
    "1",
    "</v>",
    "<!--",
    "-->",
    "<![CDATA[",
    "]]>",
    "&amp;",
    "<",
    '"',
    "<t>x</t>",
  );
  async function tagsOf(chunks) {
    const tags = [];
    const listener = {
      pattern: /<t>(x)<\/t>/y,
      usual: () => tags.push("t", undefined, "t", "x"),
      open: (name, attribute) => tags.push(name, attribute("r")),
      close: (name, text) => tags.push(name, text()),
    };
    try {
      for await (const _ of scanPart(chunks, listener));
      return tags;
    } catch (error) {
      return error.message;
    }
  }
  await fc.assert(
    fc.asyncProperty(fc.array(pieces, { maxLength: 20 }), async (parts) => {
      const whole = await tagsOf([parts.join("")]);
      expect(await tagsOf(parts.join("").split(""))).toEqual(whole);
      if (typeof whole === "string") expect(whole).toBe("it is cut short");
    }),
    { numRuns: 300 },
  );
});

test("a web page or XML is read in the encoding that it declares, and never garbled", async () => {
  const table = "<table><tr><td>name</td></tr><tr><td>Zoë</td></tr></table>";
  const sheet = ["name", "Zoë"].map((text) => `<Row><Cell><Data ss:Type="String">${text}</Data></Cell></Row>`).join("");
  const book = `<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="One"><Table>${sheet}</Table></Worksheet></Workbook>`;
  for (const content of [
    `\uFEFF${table}`,
    `\uFEFF<?xml version="1.0"?>${book}`,
    Buffer.from(`<html><meta content="text/html; charset=windows-1252">${table}</html>`, "latin1"),
    Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?>${book}`, "latin1"),
  ])
    expect((await read(content)).rows).toEqual([["Zoë"]]);
  expect((await read(Buffer.from(table, "latin1"))).error.message).toContain("not valid UTF-8. Save it as xlsx");
});

test("sheets with the same columns are not passed over unless one is chosen", async () => {
  const content = workbook({
    Jan: [
      ["id", "n"],
      [1, 5],
    ],
    Feb: [
      ["id", "n"],
      [2, 6],
    ],
  });
  const { error } = await read(content);
  expect(error.message).toContain("the same columns on the sheets Jan and Feb");
  const fixed = await Promise.all(error.fixes.map(({ settings }) => read(content, settings)));
  expect(fixed.map(({ rows }) => rows.join(" "))).toEqual(["1,5 2,6", "1,5"]);
});

describe("several workbooks", () => {
  const table = (...rows) => [["id", "amount"], ...rows];
  const readAll = (second, settings) => {
    const files = { "1.xlsx": workbook({ A: table([1, 10]) }), "2.xlsx": workbook(second) };
    return runStep("excel-input", { file: "*.xlsx", ...settings }, { files });
  };
  const listed = { fields: [{ name: "id" }, { name: "amount" }] };

  test.for([{}, listed])("a second sheet of the same table stops the run in any of them: %j", async (settings) => {
    const { error } = await readAll({ A: table([2, 5]), B: table([3, 6]) }, settings);
    expect(error.message).toContain("2.xlsx has the same columns on the sheets A and B");
  });

  test.for([{}, listed])("other sheets do not, and later files widen the types: %j", async (settings) => {
    const others = { Notes: [["Made by hand"]], Lists: [["a", "b"], ["c", "d"], [], ["e", "f"]], Sums: [[1, 2]] };
    const { rows } = await readAll({ A: table([2, 10.5]), ...others }, settings);
    expect(rows.join(" ")).toBe("1,10 2,10.5");
  });
});

describe.each(["xlsx", "xls", "ods"])("the code 1.10 in %s", (bookType) => {
  const column = async (heading, cells, settings) =>
    (
      await read(workbook({ One: [[heading], ...cells.map((cell) => [cell])] }, bookType), {
        header: true,
        ...settings,
      })
    ).rows.flat();
  const ten = { ...formatted(1.1, "0.00"), w: "1.10" };

  test("stays apart from 1.1 in a column of text, and where the heading names no amount", async () => {
    expect(await column("Kennung", [1.1, ten, "A-1"])).toEqual(["1.1", "1.10", "A-1"]);
    expect(await column("Item", [1.1, ten, 1.2])).toEqual(["1.1", "1.10", "1.2"]);
  });

  test("is a number among amounts", async () => {
    expect(await column("Jan", [1.1, ten])).toEqual(["1.1", "1.1"]);
    expect(await column("Item", [1.1, ten], { trailingZeros: "same" })).toEqual(["1.1", "1.1"]);
  });
});

test("a damaged list of the zip's files is an error", async () => {
  const bytes = await xlsxOf(header);
  bytes[bytes.indexOf("PK\x01\x02")] = 0;
  expect((await read(bytes)).error.message).toContain("a.xlsx cannot be read as a workbook");
});

test.for([0, 50_000])("damaged texts are refused, also with %i more that no cell uses", async (unused) => {
  const texts = `<sst><si><t>a</t></si>${"<si><t>b</t></si>".repeat(unused)}</sst>`;
  const bytes = await xlsxOf(`${header}<row r="2"><c r="A2" t="s"><v>0</v></c></row>`, { "xl/texts.xml": texts });
  expect((await read(bytes)).rows).toEqual([["a", null, null]]);
  const checksum = bytes.lastIndexOf("xl/texts.xml") - 30;
  bytes[checksum] ^= 1;
  expect((await read(bytes)).error.message).toContain("its checksum is wrong");
});

test("a number whose style is lost is refused, as it may be a date", async () => {
  const links =
    '<Relationship Id="a" Type="x/worksheet" Target="one.xml"/><Relationship Type="x/styles" Target="s.xml"/>';
  const parts = { "xl/_rels/workbook.xml.rels": `<Relationships>${links}</Relationships>` };
  const withStyle = async (style) => read(await xlsxOf(`${header}<row><c s="${style}"><v>45000</v></c></row>`, parts));
  expect((await withStyle(0)).rows).toEqual([[45000, null, null]]);
  expect((await withStyle(1)).error.message).toContain("its styles are missing");
});

test("a number that its format makes a limit, a code or of another unit is not read as the bare number", async () => {
  const limited = '[<0.5]"<0.5";0.0';
  const cells = [
    [1.5, '0.0" kg"'],
    [2, '0" Kgs"'],
    [3, limited],
    [4, "000"],
    [-5, "+0;-0;0"],
    [6000, '0,"k"'],
    [0.2, limited],
    [0.5, '"<"0.0'],
    [1000, '">"General'],
    [65, '0"+"'],
    [7, '"ca. "0'],
    [8, '0" g"'],
    [12, '"K-"0000'],
  ];
  const content = workbook({ One: [["value"], ...cells.map(([value, code]) => [formatted(value, code)])] });
  const { rows, rejected } = await read(content, { fields: [{ name: "value", type: "decimal" }] });
  expect(rows.flat()).toEqual(["1.5", "2", "3", "4", "-5", "6000"]);
  const shown = ["<0.5", "<0.5", ">1000", "65+", "ca. 7", "8 g", "K-0012"];
  expect(rejected).toEqual(shown.map((text) => expect.stringContaining(`"${text}" is `)));
  expect((await read(content)).rows.flat().slice(6)).toEqual(shown);
});
