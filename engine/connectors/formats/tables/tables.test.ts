import * as sheetjs from "@e965/xlsx";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { applyFix } from "../../../../shared/fixes.ts";
import { runStep } from "../../../testing/run.ts";

const common = { onError: undefined };
const readText = (content, settings = {}, options = {}) =>
  runStep("text-file-input", { file: "a.csv", ...settings }, { files: { "a.csv": content }, common, ...options });

/** The same lines as a sheet, with numbers as numbers. */
function readSheet(content, settings = {}, options = {}) {
  const cellOf = (text) => (text === "" ? null : /^-?[\d.]+$/.test(text) ? Number(text) : text);
  const rows = content.split("\n").map((line) => line.split(",").map(cellOf));
  const book = sheetjs.utils.book_new(sheetjs.utils.aoa_to_sheet(rows), "One");
  const files = { "a.xlsx": sheetjs.write(book, { bookType: "xlsx", type: "buffer" }) };
  return runStep("excel-input", { file: "a.xlsx", ...settings }, { files, common, ...options });
}

function shown({ error, fields, rows }) {
  if (error) throw new Error(error.message);
  return [fields.map(({ name }) => name), ...rows].map((cells) => cells.join(",")).join(" ");
}

/** The result after each fix that the run's error offers. */
async function afterFixes(read, content) {
  const { error } = await read(content);
  const results = { message: error?.message };
  for (const fix of error?.fixes ?? []) {
    const settings = {};
    applyFix(settings, fix);
    const result = await read(content, settings);
    results[fix.label.replace(/ on (line|row)/, " at")] = result.error ? "fails" : shown(result);
  }
  return results;
}

const many = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

/** Groups of three rows, each below its sum, with nothing to mark that. */
const outline = (groups, name = "x".repeat(100)) =>
  many(groups, (n) => {
    const amounts = [1013 + 7 * n, 2029 + 11 * n, 517 + 13 * n];
    return [3559 + 31 * n, ...amounts].map((amount) => `${name},${amount}`).join("\n");
  });

test("an outline that is too long to check is refused, unless every row is to be read", async () => {
  const content = `Row,Amount\n${outline(1100, "x".repeat(1000))}`;
  expect((await readText(content)).error.message).toMatch(/a.csv has sums among its rows.*4 MB/);
  expect((await readText(content, { totals: "keep" })).rows).toHaveLength(4400);
});

describe.each([
  ["a text file", readText],
  ["a sheet", readSheet],
])("in %s", (_, read) => {
  const coded = "Code,Product,Qty,Amount\nA1,Roll,10,4.50\nA2,Bun,5,5.50\nA3,Loaf,2,6.25\nA4,Pie,1,3.00\n";
  const named = "Product,Amount\nRoll,4.50\nBun,5.50\nLoaf,6.25\nPie,3.00\n";
  test.each([
    [coded, ",Carried forward,18,19.25\n,Brought forward,18,19.25\nA5,Tart,2,7.00", 5, 2],
    [named, "Carried forward,19.25\nBrought forward,19.25\nTart,7.00\nTotal,26.25", 5, 2],
    [coded, ",Net sales,18,19.25\n,VAT 20%,,3.85\n,Gross,,23.10", 4, 3],
    [named, "Net,19.25\nVAT,3.85\nGross,23.10", 4, 3],
    [coded, ",Subtotal,18,19.25\n,VAT 20%,,3.85\n,Total,,23.10", 4, 2],
    [named, "Subtotal,19.25\nDiscount,2.00\nShipping,5.00\nTotal,22.25", 4, 3],
    [coded, "Week 10,All products,18,19.25\nWeek 9,All products,21,22.40", 4, 2],
    [named, "This week,19.25\nLast week,22.40", 4, 2],
    [coded, ",Subtotal,18,19.25\nA5,Tart,2,7.00\n,Total,20,26.25", 5, 0],
    [named, "Subtotal,19.25\nTart,7.00\nCake,2.00\nSubtotal,9.00\nTotal,28.25", 6, 0],
    [named, "Goods,19.25\nLevy,2.10\nTo settle,21.35", 4, 3],
    [named, "Subtotal,19.25\nPacking,2.00\nTotal,21.25", 4, 2],
    [named, "Net,7.00\nBudget,2.00\nGross,9.10", 7, 0],
  ])("summary rows fail, and ordinary rows are read: %#", async (top, rest, good, bad) => {
    const { rows, rejected } = await read(top + rest, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([good, bad]);
  });

  const leeds = "Branch,Plan,Amount\nLeeds,Gold,453.37\nLeeds,Basic,222.91\n";
  const york = "York,Gold,480.82\nYork,Basic,729.72\n";
  test.each([
    [`${leeds}Leeds,All,676.28\n${york}York,All,1210.54`, 4, 2],
    [`${leeds}Leeds,All plans,676.28\n${york}York,All plans,1210.54\nAll branches,All plans,1886.82`, 4, 3],
    [`${leeds}Leeds,All,600.00\n${york}York,All,1210.54`, 4, 2],
    [`${leeds}Leeds,All access,99.50\n${york}York,All access,729.72`, 6, 0],
    [`Branch,Plan,Amount\n${many(3, (n) => `Ely,Gold,${n}.75\nEly,All,${n}.75`)}${york}York,All,1210.54`, 5, 4],
    [`${leeds}Leeds,Kaikki,676.28\n${york}York,Kaikki,1210.54\nEly,Gold,5.00\nEly,Kaikki,5.00`, 5, 3],
    [`${leeds}Leeds,,676.28\n${york}York,,1210.54\n,Gold,934.19\n,Basic,952.63\n,,1886.82`, 4, 5],
    ["Row,Amount\nLeeds,676.28\nGold,453.37\nBasic,222.91\nYork,1210.54\nGold,480.82\nBasic,729.72", 4, 2],
    [`t,x\n${many(12, (n) => `${n},43.86`)}12,12.31\n13,17.12\n14,29.43`, 15, 0],
    ["Ref,Item,Amount\nR1,Tea,453.37\nR2,Cup,222.91\nR3,,676.28\nR4,Tea,480.82", 4, 0],
    ["Who,Kind,Amount\nAnn,Sale,55.54\nAnn,Refund,-55.54\nBo,Sale,48.11\nBo,Sale,48.11", 4, 0],
    [`${leeds}${many(3, (n) => `Hull,All,${n}.15`)}${york}York,All,1210.54\nHull,Gold,5.00`, 9, 0],
  ])("rows of one kind fail where they add up their groups: %#", async (content, good, bad) => {
    const { rows, rejected } = await read(content, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([good, bad]);
  });

  test("sums above long groups fail, though the first rows hold no whole group", async () => {
    const group = (name, count) => `${name},Alla,${count * 12.25}\n${many(count, (n) => `${name},p${n},12.25`)}`;
    const content = `Branch,Plan,Amount\n${group("Ely", 1)}${group("Hull", 151)}${group("York", 133)}`;
    const { rows, rejected } = await read(content, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([285, 3]);
  });

  test("an outline's sums fail beyond the first rows too", async () => {
    const content = `Row,Amount\n${outline(900)}`;
    const { rows, rejected } = await read(
      content,
      {},
      { common: {}, threads: 2, alwaysThreaded: true, batchRows: 1024 },
    );
    expect([rows.length, rejected.length]).toEqual([2700, 900]);
  });

  test.each([
    ["Payments,,", 1],
    ["Paid out in March,,", 1],
    ["Sales 2024,,\nAcme Ltd,,", 2],
    ["Eve Day,,", 0],
  ])("above rows without a header, %j fails if it is worded as a title", async (top, bad) => {
    const content = `${top}\nAnn Lee,Leeds,12.5\nBo,York,3\nCy Roth,Hull,4.25`;
    const { rows, rejected } = await read(content, { header: false }, { common: {} });
    expect([rows.length, rejected.length]).toEqual([bad ? 3 : 4, bad]);
  });

  test.each(["n/a", "-", "NULL", "?", "tbd"])("a first row with %s for its number is no header", async (word) => {
    for (const first of ["A0,Milk", "a,Sales manager"]) {
      const results = await afterFixes(read, `${first},${word}\nA1,Tea,5\nA2,Cof,7\nA3,x,9`);
      expect(results.message).toContain("could be a header or a row of data");
      expect(results["It is data"]).toContain(`field_3 ${first},`);
    }
  });

  test("a word for no value shows a row to be data where it comes again, but may be a heading", async () => {
    expect((await read("A0,Milk,n/a\nA1,Tea,5\nA2,Cof,n/a\nA3,x,9")).rows).toHaveLength(4);
    expect(shown(await read("product,NA\nTea,5\nCup,7"))).toBe("product,NA Tea,5 Cup,7");
  });

  test.each([
    ["a subtotal", "item,qty\ntea,3\ncup,4\nSubtotal,7\npot,5\nSubtotal,5\nTotal:,12", "item,qty tea,3 cup,4 pot,5"],
    ["totals named for groups", "at,n\nN,1\nN,2\nN Total,3\nS,5\nS Total,5\nGrand Total,8", "at,n N,1 N,2 S,5"],
    ["a total below ids", "id,name,n\n1,a,5.5\n2,b,6.25\n\nSumme,,11.75", "id,name,n 1,a,5.5 2,b,6.25"],
    ["a note", "id,n\n1,5\n2,6\n\nSource: our shop\n* all in kg", "id,n 1,5 2,6"],
    ["a last line", "id,n\n1,5\n2,6\nExported on Monday", "id,n 1,5 2,6"],
    ["the header again", "id,n\n1,5\n2,6\nid,n\n3,7", "id,n 1,5 2,6 3,7"],
  ])("%s is left out, and the log says so", async (_name, content, expected) => {
    const result = await read(content);
    expect(shown(result)).toBe(expected);
    expect(result.log).toMatch(/WARNING.*left out/);
    expect((await read(content, { totals: "keep", otherTables: "rows" })).log).not.toMatch(
      /left out \d+ (total|note|repeated)/,
    );
  });

  test.each([
    ["firms called Total", "firm,n\nShell,3\nTotal Gas Ltd,9\nBP,4"],
    ["a supplier called Total", "id,firm,n\n1,Shell,10\n2,BP,20\n3,Total,25"],
    ["a name with sum in it", "key,n\na,1\nb,2\nsum_price,3"],
    ["a list of columns", "column,type\nid,number\nname,text\nprice,number"],
    ["a word among numbers", "name,a,b\nAna,1,2\nBo,absent,ill\nCy,3,4"],
  ])("%s is data", async (_name, content) => {
    expect(shown(await read(content))).toBe(content.replaceAll("\n", " "));
  });

  test.each([
    ["does not add up", "item,qty\ntea,3\ncup,4\nTotal,9"],
    ["has no label", "item,qty\ntea,3\ncup,4\n,7"],
    ["may be a category", "town,sex,n\nOslo,m,3\nOslo,f,4\nOslo,Total,7"],
  ])("a total that %s fails its row until the step says what it is", async (_name, content) => {
    expect((await read(content)).error.message).toMatch(/(line|row) 4.*may be a row of totals.*totals/);
    expect((await read(content, { totals: "skip" })).rows).toHaveLength(2);
    expect((await read(content, { totals: "keep" })).rows).toHaveLength(3);
  });

  test.each([
    ["wider", "item,qty\ntea,3\ncup,4", "shop,staff,town,zip,boss\nA,2,Oslo,x,p\nB,5,Bonn,y,q\nC,1,Cork,z,r"],
    ["narrower", "shop,staff,town\nA,2,Oslo\nB,5,Bonn", "item,qty\ntea,3"],
    ["of words", "name,town\nAna,Porto\nBo,Oslo", "shop,owner\nNorth,Cy"],
    ["below a list", "name\nAna\nBo", "shop,staff,town\nA,2,Oslo\nB,5,Bonn\nC,1,Cork"],
  ])("a second table, %s, stops the run, and either can be chosen", async (_name, first, second) => {
    const { message, ...fixed } = await afterFixes(read, `${first}\n\n${second}`);
    expect(message).toMatch(/another.*otherTables/);
    expect(Object.values(fixed).slice(0, 2)).toEqual([first, second].map((each) => each.replaceAll("\n", " ")));
  });

  test.each([
    ["with no gap", "item,qty,price\ntea,3,1\ncup,4,2\nshop,staff,age\nA,2,9"],
    ["of two columns with no gap", "item,qty\ntea,3\ncup,4\nshop,staff\nA,2"],
    ["of words with no gap", "name,town\nAna,Porto\nBo,Oslo\nshop,owner\nNorth,Cy"],
    ["below a title", "item,qty\ntea,3\ncup,4\n\nSecond half\nitem,qty\npot,5"],
    ["far down", `item,qty\n${many(3000, (index) => `${"x".repeat(100)},${index}`)}\nshop,staff\nA,2`],
  ])("so does one %s", async (_name, content) => {
    expect((await read(content)).error.message).toContain("seems to start another table");
  });

  test.each([
    ["empty names", "name,,\nAna,Porto,PT\nBo,Oslo,NO", "name,field_2,field_3 Ana,Porto,PT Bo,Oslo,NO"],
    ["a title over words", "Staff list,,\nname,town,land\nAna,Porto,PT", "name,town,land Ana,Porto,PT"],
    ["facts above it", "Account,1204\nOwner,Ana\n\nday,text,n\nx,y,1\nz,y,2", "day,text,n x,y,1 z,y,2"],
    ["two rows", "who,Travel,,cost\n,air,rail,\nAna,1,2,4", "who,Travel air,Travel rail,cost Ana,1,2,4"],
    ["groups above it", "a,,b,\nx,y,x,y\n1,2,3,4", "a x,a y,b x,b y 1,2,3,4"],
    ["nothing, over addresses", "ana,a@x.pt\nbo,b@x.no\ncy,c@x.fr", "field_1,field_2 ana,a@x.pt bo,b@x.no cy,c@x.fr"],
  ])("a header of %s", async (_name, content, expected) => {
    expect(shown(await read(content))).toBe(expected);
  });

  const payments = `receipt,pupil,kind,amount\n${many(12, (index) => `R${index},Kid,fee,${index + 10}.5`)}`;
  const total = "Total,,,192\n";
  const settingAside = { common: {} };

  test.each([
    ["a breakdown below the total", `${payments}${total}Cash,,,92\nCard,,,100`, 2],
    ["a breakdown below a gap", `${payments}${total},,,\nCash,,,92\nCard,,,100`, 2],
    ["a breakdown above the total", `${payments}Cash,,,92\nCard,,,100\n${total}`, 2],
    ["a breakdown of labels and numbers", `who,n\n${many(12, () => "Ann,16")}Sum,192\nCash,92\nCard,100`, 2],
    ["a charge with no total", `${payments}Less bank charges,,,12.5`, 1],
    ["an opening balance", payments.replace("\n", "\nBrought forward,,,70\n"), 1],
    ["a count", `${payments}Total pupils,12,,`, 1],
    ["a count below names", `name,class,fee\n${many(12, () => "Ann,7A,3")}Number of pupils,12,`, 1],
    ["a breakdown with counts", `name,class,fee\n${many(12, () => "Ann,7A,3")}Total,,36\nOf which,,\nCash,12,36`, 2],
    ["a last word", `${payments}Confidential,,,`, 1],
  ])("%s fails, and is not read as data", async (_name, content, failed) => {
    const { rows, rejected } = await read(content, {}, settingAside);
    expect([rows.length, rejected.length]).toEqual([12, failed]);
  });

  const below = (row) => payments.replace("\n", `\n${row}\n`);
  const receipt = "ref,name,paid,amount\nR1,Ann,13/12/2026,450";

  test.each([
    ["a total above its rows", below(",All estates,,192"), 12, 1],
    ["a total with no label above its rows", below(",,,192"), 12, 1],
    ["a total above very many rows", below(",All estates,,15192") + many(3000, () => "R1,Kid,fee,5"), 3012, 1],
    [
      "a sum above each group",
      `${below("North,,,192")}South,,,7\nR1,Kid,fee,3\nR2,Kid,fee,4\nWest,,,5\nR3,Kid,fee,5`,
      15,
      3,
    ],
    ["a sum above a later group", `${payments}South,,,7.25\nR1,Kid,fee,3\nR2,Kid,fee,4.25`, 14, 1],
    ["the total of one row", `${receipt}\n,Banked,,450`, 1, 1],
    ["the dated total of one row", `${receipt}\n,Amount banked,14/12/2026,450`, 1, 1],
    ["a total that is out of date", `${payments},Banked,,100`, 12, 1],
    ["the heading of a group", "name,class,fee\nYear 7,,\nAnn,7A,3\nBo,7B,4\nYear 8,,\nCy,8A,5", 3, 2],
  ])("%s fails its row", async (_name, content, count, failed) => {
    const { rows, rejected } = await read(content, {}, settingAside);
    expect([rows.length, rejected.length]).toEqual([count, failed]);
  });

  test.each([
    ["a first payment that lacks values", below(",Kid,,10.5"), 13],
    ["an equal payment with no date", `${receipt}\nR2,Bo,,450`, 2],
    ["groups that are named once", "area,item,price\nNorth,Tea,5.25\n,Cup,5.25\n,Pot,3\nSouth,Tea,3", 4],
    ["a name alone among names", "name,class,fee\nAnn,7A,3\nBo Li,,\nCy,8A,5", 3],
    ["a last column that is often empty", "who,fee,note\nAnn,1,x\nBo,2,\nCy,7.25,\nDi,3,x\nEd,4.25,x", 5],
    ["a report of no rows", "ref,name,paid,amount\nNil return,,,", 0],
    ["a signature below the total", `${payments}${total}Prepared by J Smith,,,`, 12],
    ["page numbers", `${payments}Page 1 of 2,,,\n${payments}Page 2 of 2,,,`, 24],
    ["a last payment that lacks values", `${payments}R12,,,5`, 13],
    ["a last name that lacks values", `name,town,n\n${many(4, () => "Ann Lee,Oslo,1")}Bo Li,,`, 5],
    ["a payment that lacks values below a subtotal", `${payments}Subtotal,,,192\nR12,,,5\nTotal,,,197`, 13],
  ])("no row fails for %s", async (_name, content, count) => {
    const { error, rows } = await read(content);
    expect([error, rows.length]).toEqual([undefined, count]);
  });

  test("a few damaged amounts fail their rows, but house numbers and words stay text", async () => {
    const { fields, rows, rejected } = await read(`${payments}R12,Kid,fee,6O.50\nR13,Kid,fee,8l.5`, {}, settingAside);
    expect([fields[3].type, rows.length, rejected.length]).toEqual(["decimal", 12, 2]);
    expect((await read("house,amount\n1,1.5\n2,2.5\n3,3.5\n4a,waived")).rows.at(-1)).toEqual(["4a", "waived"]);
  });

  test("a row that may be units is not guessed to be data", async () => {
    expect(await afterFixes(read, "len,mass\nm,kg\n1,2")).toEqual({
      message: expect.stringContaining("could be units"),
      "It belongs to the header": "len m,mass kg 1,2",
      "It is data": "len,mass m,kg 1,2",
    });
  });

  test.each(["7,tea\n\nshop,staff,town\nA,2,Oslo\nB,5,Bonn", "tea,3\n\nshop,staff\nA,2\nB,5"])(
    "one row of data above a table is no title: %j",
    async (content) => expect((await read(content)).error.message).toMatch(/(line|row) [13].*table/),
  );

  test("a first row that is like the others is not guessed to be a header", async () => {
    expect(await afterFixes(read, "alice,london\nbob,paris\ncarol,rome")).toEqual({
      message: expect.stringMatching(/1: "alice, london" could be a header or a row of data/),
      "It is the header": "alice,london bob,paris carol,rome",
      "It is data": "field_1,field_2 alice,london bob,paris carol,rome",
    });
  });

  test("an empty value in a table of one column is a row", async () => {
    expect((await read("qty\n1\n\n3\n")).rows).toEqual([[1], [null], [3]]);
  });
});

test("a row whose formula sums its column is a total, though its result is out of date", async () => {
  const rows = [
    ["Item", "Net", "Gross"],
    ["Tea", 3, { v: 3, f: "SUM(B2:B2)" }],
    ["Cup", 4, 5],
    ["Kokku", { v: 9, f: "SUBTOTAL(9,B2:B3)" }, 1],
  ];
  const files = {
    "a.xlsx": sheetjs.write(sheetjs.utils.book_new(sheetjs.utils.aoa_to_sheet(rows), "One"), {
      bookType: "xlsx",
      type: "buffer",
    }),
  };
  const { rows: read, rejected } = await runStep("excel-input", { file: "a.xlsx" }, { files });
  expect([read.length, rejected]).toEqual([2, [expect.stringContaining("Kokku")]]);
});

describe("in a text file", () => {
  test("rows of nulls are kept, but not those that a spreadsheet adds at the end", async () => {
    const result = await readText("a,b\n1,x\n,\n3,y\n,\n,\n");
    expect(shown(result)).toBe("a,b 1,x , 3,y");
    expect(result.log).toContain("left out 2 empty rows at the end");
  });

  test.each([
    ["remark\nfine\nlate;damaged\n", "remark fine late;damaged"],
    ["tags\na|b\nc|d\n", "tags a|b c|d"],
    [`note\n${many(200, () => "x")}a,b;c\n`, `note ${"x ".repeat(200)}a,b;c`],
    ["Made by Ana, on Monday,for you\ncm,t\n1,2\n3,4\n", "cm,t 1,2 3,4"],
    ['"x" "y"\n"r1" 1 2\n"r2" 3 4\n'.replaceAll(" ", ";"), "field_1,x,y r1,1,2 r2,3,4"],
    ['id, who, n\n1, Bo, 2\n2,"Smith, John", 3\n', "id,who,n 1,Bo,2 2,Smith, John,3"],
    ["id,name\n1,Ana,x\n2,Bo,y\n", "id,name,field_3 1,Ana,x 2,Bo,y"],
    ["a,b,c,d\n1,2,3\n4,5,6\n7,8,9\n", "a,b,c,d 1,2,3, 4,5,6, 7,8,9,"],
    ["n,s\n1,'a,b'\n2,'it''s'\n3,'c'\n", "n,s 1,a,b 2,it's 3,c"],
  ])("%j is read", async (content, expected) => {
    expect(shown(await readText(content))).toBe(expected);
  });

  test.each([
    '2,Bo,",5.00\n3,Cy,",7.00',
    '2,Bo,North,"\r\n3,Cy,South,6\r\n4,Di,West,"',
    '",Bo,North,5.00\n",Cy,South,7.00',
    '2,"Bo,North,5.00\n3,Cy",South,7.00',
  ])("quotes that join rows fail them: %j", async (lines) => {
    const content = `ref,name,estate,amount\n1,Ann,North,4.00\n${lines}\n5,Ed,West,8.00\n`;
    expect((await readText(content)).error.message).toMatch(/line 3.*join several rows.*ditto/s);
    expect((await readText(content, { strayQuotes: true })).rows).toHaveLength(3);
  });

  test("a value of several lines may have as many separators as a row", async () => {
    const { rows } = await readText('id,address,n\n1,"1 High St, Leeds\nYorks, UK",5\n2,"\nx\n",6\n');
    expect(rows.map((row) => row[1])).toEqual(["1 High St, Leeds\nYorks, UK", "\nx\n"]);
  });

  test("sums above their groups are found past the sample", async () => {
    const groups = many(200, () => `North,,,150\n${many(100, (index) => `R${index},Kid,fee,1.5`).trim()}`);
    const { rows, rejected } = await readText(`receipt,pupil,kind,amount\n${groups}`, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([20_000, 200]);
  });

  test("a column without a heading is found far down", async () => {
    expect((await readText(`a,b,\n${many(500, () => "1,2,")}3,4,x\n`)).rows.at(-1)).toEqual([3, 4, "x"]);
  });

  test("where it cannot be known which columns there are, each answer is offered", async () => {
    expect(await afterFixes(readText, "Readings\n1,2\n3,4\n")).toEqual({
      message: expect.stringContaining("could be the heading of one column, or a title"),
      "It is a title": "field_1,field_2 1,2 3,4",
      "It heads one column": "Readings 1.2 3.4",
    });
    expect(await afterFixes(readText, "a,b\n1,2,3\n4,5,6\n")).toEqual({
      message: expect.stringContaining("line 2 has 3 values, as every row has, but the header names 2"),
      "The first column has no heading": "field_1,a,b 1,2,3 4,5,6",
      "The last column has no heading": "a,b,field_3 1,2,3 4,5,6",
      "The line above is a title, and there is no header": "field_1,field_2,field_3 1,2,3 4,5,6",
    });
    for (const content of ["item,price\ntea,1,50\ncup,2,75\n", "name,amount\nSmith, John,5\nDoe, Jane,6\n"])
      expect((await readText(content)).error.message).toContain("If no value holds the separator");
  });

  const long = `item,qty\n${many(40_000, (index) => `thing ${index},1`)}`;
  const threaded = { threads: 2, alwaysThreaded: true, batchRows: 1024 };

  test("totals and tables are found past the sample, on threads, and in later files", async () => {
    const fields = [{ name: "item" }, { name: "qty", type: "integer" }];
    const total = await readText(`${long}Total Gas,1\nTotal sales,40001\n`, { fields }, threaded);
    expect(total.error.message).toContain('line 40003: "Total sales,40001" may be a row of totals');
    const { error } = await readText(`${long}\nshop,staff\nA,2\n`, { fields }, threaded);
    expect([error.message, error.fixes[0].settings]).toEqual([
      expect.stringContaining("line 40003"),
      { otherTables: "ignore" },
    ]);
    const files = { "1.csv": long.repeat(3), "2.csv": "a,b,c\nx,1,2\ny,3,4\n\nitem,qty\ntea,1\n" };
    expect((await readText("", { file: "*.csv" }, { files })).error.message).toMatch(
      /2.csv line 1.*another starts on line 5/,
    );
  });

  test.each<[string, (index: number) => string, string]>([
    [
      "gaps among amounts that cancel",
      (at) => `${at + 1},${at % 53 ? "Ann," + at : ","},${((at * 7919) % 2001) - 900}`,
      "",
    ],
    [
      "an odd id and a long phone number",
      (at) => `${at + 1},Ann,Bonn,017${at}`,
      "L1,Lea,Ulm,01711234567\nD1,Max,Ulm,0171",
    ],
    ["a large last amount", (at) => `Ann,Lee,Bonn,${100 + (at % 7)}`, "Lea,Roth,Ulm,99999999999"],
    ["a gap and a large amount", (at) => `R${at},${at === 19_000 ? ",Ulm,3000001" : "Ann,Bonn,101"}`, ""],
  ])("in a long file, this is no total: %s", async (_, line, end) => {
    const rows = Array.from({ length: 20_000 }, (_, index) => line(index)).join("\n");
    const { error } = await readText(`id,name,town,n\n${rows}\n${end}`, { header: true });
    expect(error).toBeUndefined();
  });

  test("a last row of about the size of a long table's sum fails, unless its column is listed as text", async () => {
    const content = `${long}Kokku,40000\n`;
    expect((await readText(content)).error.message).toMatch(/Kokku.*keep reads every row.*skip drops every such row/);
    expect((await readText(content, { fields: [{ name: "item" }, { name: "qty" }] })).rows).toHaveLength(40_001);
  });

  test("footers are found past the sample", async () => {
    const rows = many(20_000, (index) => `R${index},Kid,fee,1`);
    const content = `receipt,pupil,kind,amount\n${rows}Page 1 of 2,,,\nR0,Kid,fee,1\nTotal,,,20001\nCash,,,1\nPrepared by J Smith,,,`;
    const result = await readText(content, {}, { common: {} });
    expect([result.rows.length, result.rejected.length]).toEqual([20_001, 2]);
  });

  test("an amount with the other decimal mark fails, and sort codes are no dates", async () => {
    const content = `sort code,amount\n${many(5, (index) => `20-11-15,"1,00${index}.50"`)}20-11-15,"84,50"`;
    const { fields, rejected } = await readText(content, {}, { common: {} });
    expect([...fields.map(({ type }) => type), rejected.length]).toEqual(["text", "decimal", 1]);
  });

  test.each([
    ["id,n\n1,10.50\n", "id;n\n2;1.250,50\n", /2.csv has a decimal comma.*1.csv has a decimal point/],
    ["id,day\n1,13/09/2026\n", "id,day\n2,09/14/2026\n", /2.csv has the month first.*1.csv has the day first/],
  ])("files that spell a column in two ways stop the run: %j", async (one, two, message) => {
    const files = { "1.csv": one, "2.csv": two };
    expect((await readText("", { file: "*.csv" }, { files })).error.message).toMatch(message);
  });

  test.each([",", "."])("the dash of 5%s- is no minus", async (mark) => {
    const content = "Item;Amount\na;3,20\nb;5,-\nc;2,50-\nd;4,10\n".replaceAll(",", mark);
    const amount = { name: "Amount", type: "decimal", mask: "0.00;0.00-", decimalSymbol: mark };
    for (const settings of [{}, { fields: [{ name: "Item" }, amount] }]) {
      const { rows, rejected } = await readText(content, settings, { common: {} });
      expect([rows.map((row) => Number(row[1])), rejected.length]).toEqual([[3.2, -2.5, 4.1], 1]);
    }
  });

  test("a long file's total fails with the comparison below it", async () => {
    const data = many(4000, (index) => `A${index},${"x".repeat(70)},1.25`);
    const content = `Code,Product,Amount\n${data}Week 10,All,5000.00\nWeek 9,All,4990.50\n`;
    const { rows, rejected } = await readText(content, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([4000, 2]);
  });

  test("subtotals called All fail all through a long file", async () => {
    const plans = (index) => `B${index},${"x".repeat(400)},${index}.25\nB${index},Basic,2.50\n`;
    const data = many(800, (index) => `${plans(index)}B${index},All plans,${index + 2}.75`);
    const { rows, rejected } = await readText(`Branch,Plan,Amount\n${data}`, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([1600, 800]);
  });

  test.each(["All", ""])("subtotals called %j fail where the first is past the sample", async (label) => {
    const group = (name, count) =>
      `${many(count, () => `${name},${"x".repeat(90)},1.25`)}${name},${label},${count * 1.25}\n`;
    const content = `Branch,Plan,Amount\n${group("Leeds", 4001)}${group("Ely", 3)}${group("York", 101)}`;
    const { rows, rejected } = await readText(content, {}, { common: {} });
    expect([rows.length, rejected.length]).toEqual([4105, 3]);
  });

  test("fixed-width lines have totals too", async () => {
    const fields = [
      { name: "item", width: 6 },
      { name: "n", type: "integer", width: 3 },
    ];
    expect(shown(await readText("tea     3\ncup     4\nTotal   7\n", { format: "fixed", fields }))).toBe(
      "item,n tea,3 cup,4",
    );
  });

  test("the rows do not depend on where the file is cut into pieces", async () => {
    const line = fc.constantFrom(
      "tea,1",
      "cup,2",
      "tea,1",
      ",",
      "",
      "item,qty",
      "Total,3",
      '"a\n\nb",4',
      `${"x".repeat(150)},5`,
    );
    const settings = { fields: [{ name: "item" }, { name: "qty" }], fileFields: [{ name: "n", value: "row" }] };
    await fc.assert(
      fc.asyncProperty(fc.array(line, { maxLength: 40, size: "max" }), async (lines) => {
        const outcome = async (batchRows) => {
          const { rows, rejected, error } = await readText(["item,qty", "pot,9", ...lines].join("\n"), settings, {
            batchRows,
            common: {},
          });
          return error?.message ?? { rows, rejected };
        };
        expect(await outcome(1)).toEqual(await outcome(8192));
      }),
      { numRuns: 60, seed: 1 },
    );
  });
});
