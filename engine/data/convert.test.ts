import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { columnOf, valuesOf } from "./column.ts";
import { converter, valueConverter } from "./convert.ts";
import { decimalFromText, narrow, placePoint } from "./exact.ts";
import { fromJson, toJson } from "./json.ts";
import { conventionsOf } from "./masks/presets.ts";
import { NumberColumn } from "./number-column.ts";
import { byteReader, byteWriter } from "./spelling.ts";
import { DAY, FIRST_DAY, LAST_DAY, timeAt } from "./time.ts";

const plain = conventionsOf();
const kettle = conventionsOf({ conversion: "kettle" });
const berlin = { ...plain, zone: "Europe/Berlin" };
const text = { name: "v", type: "text" };
const field = (type, spelling = {}) => ({
  name: "v",
  type,
  ...(typeof spelling === "string" ? { mask: spelling } : spelling),
});
const read = (of, given, rules = plain) => toJson(valueConverter(text, of, rules)(given), { type: of.type });
const write = (of, json, rules = plain) => valueConverter(of, text, rules)(fromJson(json, of));

const decimals = fc
  .tuple(fc.boolean(), fc.bigInt(0n, 2n ** 130n), fc.nat(39), fc.nat(25))
  .map(([negative, units, cut, scale]) =>
    decimalFromText((negative ? "-" : "") + placePoint(String(units / 10n ** BigInt(cut)), scale)),
  );
const days = fc.integer({ min: FIRST_DAY + 1, max: LAST_DAY - 1 });
const times = fc
  .tuple(days, fc.integer({ min: 0, max: 86_399 }), fc.nat(999_999))
  .map(([day, second, micro]) => timeAt(day, second * 1e6 + micro));
const valuesBy = {
  integer: fc.oneof(fc.integer(), fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(narrow)),
  decimal: decimals,
  float: fc.double({ noNaN: true }).map((value) => value + 0),
  boolean: fc.boolean(),
  date: days.map((day) => timeAt(day)),
  datetime: times,
  instant: times,
};

describe("numbers", () => {
  test.each([
    ["float", "", 55487400, "55487400"],
    ["float", "", 1e21, "1000000000000000000000"],
    ["float", "", 1.5e-7, "0.00000015"],
    ["decimal", { scale: 2 }, "4.5", "4.50"],
    ["decimal", "", "123456.123456789012", "123456.123456789012"],
    ["float", "0.00", 1.005, "1.00"],
    ["float", "0.00", 0.375, "0.38"],
    ["float", "0.0", 0.15, "0.1"],
    ["decimal", "0.0", "0.15", "0.2"],
    ["decimal", { mask: "0.0", rounding: "truncate" }, "0.19", "0.1"],
    ["float", "#", -0.25, "-0"],
    ["float", "#.00", 0.5, ".50"],
    ["float", "0.0#", 100, "100.0"],
    ["float", "#.###", 10.1, "10.1"],
    ["integer", "#,##0", "9223372036854775807", "9,223,372,036,854,775,807"],
    ["integer", "'#'000 o''clock", 7, "#007 o'clock"],
    [
      "decimal",
      { mask: "#,##0.00 ¤", decimalSymbol: ",", groupingSymbol: "\u202f", currencySymbol: "€" },
      "-1234.5",
      "-1\u202f234,50 €",
    ],
    ["decimal", "#,##0.00;(#)", "-1234.5", "(1,234.50)"],
    ["decimal", "0.0%", "0.1234", "12.3%"],
    ["float", "0.00E0", 9999, "1.00E4"],
    ["float", "##0.##E0", 12345, "12.345E3"],
    ["float", "00.###E00", 0.00123, "12.3E-04"],
  ])("%s with %j writes %s as %s", (type, spelling, value, expected) =>
    expect(write(field(type, spelling), value)).toBe(expected),
  );

  test.each([
    ["integer", "", " +7 ", 7],
    ["integer", "", "7.0", 7],
    ["integer", "", "-9223372036854775808", "-9223372036854775808"],
    ["decimal", "", "1e3", "1000"],
    ["decimal", { decimalSymbol: ",", groupingSymbol: "." }, "1.204,50", "1204.5"],
    ["decimal", "#,##0.00", "12,34,567.8", "1234567.8"],
    ["decimal", "$0.00", "-3", "-3"],
    ["decimal", "0.00;0.00-", "3.5-", "-3.5"],
    ["decimal", "0%", "12.5%", "0.125"],
    ["float", "", "0.30000000000000004", 0.30000000000000004],
    ["decimal", { alsoAccept: [{ decimalSymbol: "," }] }, "4,5", "4.5"],
    ["integer", "", "  ", null],
  ])("%s with %j reads %j", (type, spelling, given, expected) =>
    expect(read(field(type, spelling), given)).toBe(expected),
  );

  test.each([
    ["integer", "", "1.9", "is not a whole number"],
    ["integer", "", "9223372036854775808", "is too large for an integer"],
    ["float", "", "1e999", "is too large for a float"],
    ["decimal", "", "1e99999", "has more than 1000 digits"],
    ["decimal", "#,##0.00", "1,5", "is not a decimal (expected like 1,204.50)"],
    ["decimal", "#,##0.00", "0,125", "is not a decimal"],
    ["decimal", "0%", "12", "is not a decimal"],
    ["boolean", "Y;N", "maybe", "is not a boolean (expected Y or N)"],
  ])("%s with %j refuses %j", (type, spelling, given, message) =>
    expect(() => read(field(type, spelling), given)).toThrow(`v "${given}" ${message}`),
  );

  test("a change of type loses nothing unless it is asked to", () => {
    expect(() => valueConverter(field("float"), field("integer"), plain)(1.5)).toThrow('v "1.5" is not a whole number');
    expect(() => valueConverter(field("integer"), field("float"), plain)(2n ** 53n + 1n)).toThrow("more digits");
    expect(valueConverter(field("float"), field("integer", { rounding: "floor" }), plain)(1.5)).toBe(1);
    expect(valueConverter(field("float"), field("integer"), kettle)(-1.5)).toBe(-1);
  });

  test("masks agree with Intl on decimals", () => {
    const agrees = (value, least, more, rounding) => {
      const mask = `#,##0${least + more > 0 ? "." : ""}${"0".repeat(least)}${"#".repeat(more)}`;
      const roundingMode = { "half-even": "halfEven", "half-away": "halfExpand", floor: "floor" }[rounding];
      const format = new Intl.NumberFormat("en-US", {
        minimumFractionDigits: least,
        maximumFractionDigits: least + more,
        roundingMode,
      });
      expect(valueConverter(field("decimal", { mask, rounding }), text, plain)(value)).toBe(
        format.format(String(value)),
      );
    };
    const small = fc.tuple(fc.integer(), fc.nat(6)).map(([units, scale]) => Number(`${units}e-${scale}`));
    fc.assert(
      fc.property(
        fc.oneof(small, decimals),
        fc.nat(3),
        fc.nat(4),
        fc.constantFrom("half-even", "half-away", "floor"),
        agrees,
      ),
      { numRuns: 1000 },
    );
  });
});

describe("times", () => {
  test.each([
    ["datetime", "", "2024-02-29T01:02:03.000400", "2024-02-29T01:02:03.000400"],
    ["instant", "", "2024-07-01T10:00:00Z", "2024-07-01T10:00:00Z"],
    ["instant", "HH:mm XXX z", "2024-07-01T10:00:00Z", "12:00 +02:00 CEST"],
    ["date", "EEE d MMM ''yy, DDD, YYYY-'W'ww", "1999-12-31", "Fri 31 Dec '99, 365, 2000-W01"],
    ["date", { mask: "d MMMM yyyy", locale: "de" }, "2024-03-01", "1 März 2024"],
    ["datetime", "h:mm a k K ss.S", "2024-03-01T00:05:09.700", "12:05 AM 24 0 09.7"],
    ["datetime", { mask: "HH:mm", zone: "Asia/Tokyo" }, "2024-03-01T00:00:00", "08:00"],
  ])("%s with %j writes %s as %s", (type, spelling, value, expected) =>
    expect(write(field(type, spelling), value, berlin)).toBe(expected),
  );

  test.each([
    ["datetime", "", "2024-03-31 02:30", "2024-03-31T02:30:00"],
    ["datetime", "", "2024-01-01T00:00:00.5Z", "2024-01-01T01:00:00.500"],
    ["instant", "", "2024-10-27T02:30:00", "2024-10-27T01:30:00Z"],
    ["instant", "EEE MMM dd HH:mm:ss z yyyy", "Mon Jul 01 12:00:00 PDT 2024", "2024-07-01T19:00:00Z"],
    ["date", { mask: "d MMMM yyyy", locale: "fr" }, "1 FÉVRIER 2023", "2023-02-01"],
    ["date", "yyyy-DDD", "2024-060", "2024-02-29"],
    ["date", { mask: "YYYY-ww-u", locale: "de" }, "2020-53-7", "2021-01-03"],
    ["datetime", "M/d/yyyy h:mm a", "1/2/2024 12:05 am", "2024-01-02T00:05:00"],
    ["date", { mask: "yyyy-MM-dd", lenient: true }, "2023-02-30", "2023-03-02"],
  ])("%s with %j reads %j", (type, spelling, given, expected) =>
    expect(read(field(type, spelling), given, berlin)).toBe(expected),
  );

  test.each([
    ["date", "yyyy-MM-dd", "2023-01-05 10:00", "is not a date (expected like 2024-12-31)"],
    ["date", "", "2023-01-05 10:00", "has a time of day"],
    ["date", "dd/MM/yyyy", "31/12/24", "is not a date"],
    ["date", "yyyyMMdd", "2024111", "is not a date"],
    ["date", "", "2023-02-29", "is not in the calendar"],
    ["date", "", "0000-01-01", "is outside the years"],
    ["datetime", "", "2024-01-01T00:00:00.1234567", "is finer than a microsecond"],
    ["instant", "", "2024-03-31T02:30:00", "is a time that a clock change skipped"],
  ])("%s with %j refuses %j", (type, spelling, given, message) =>
    expect(() => read(field(type, spelling), given, berlin)).toThrow(message),
  );

  test.each(["YYYY-MM-dd", "yyyy-MM-DD", "dd/mm/yyyy", "yyyy-MM-dd HH:MM"])("the slip in %s is pointed out", (mask) => {
    expect(() => read(field("datetime", mask), "")).toThrow("has a letter in the wrong case");
  });

  test("Kettle's masks ignore text after a date, and have their own defaults", () => {
    expect(read(field("datetime", "yyyy-MM-dd"), "2023-01-05 10:00", kettle)).toBe("2023-01-05T00:00:00");
    expect(valueConverter(field("datetime"), text, kettle)(DAY + 7000)).toBe("1970/01/02 00:00:00.007");
    expect(write(field("float", { length: 7, scale: 2 }), 3.14159, kettle)).toBe(" 00003.14");
    expect(write(field("boolean"), true, kettle)).toBe("Y");
  });
});

describe("any type", () => {
  const masked = [
    ["integer", "#,##0;(#,##0)"],
    ["decimal", { mask: `#,##0.${"#".repeat(30)} €`, decimalSymbol: "," }],
    ["date", { mask: "EEEE, d. MMMM yyyy", locale: "de" }],
    ["datetime", "yyyyMMddhhmmssSSSSSS a"],
    ["instant", { mask: "dd MMM yyyy HH:mm:ss.SSSSSS Z", zone: "+05:30" }],
  ];
  test.each([...Object.keys(valuesBy).map((type) => [type, ""]), ...masked])(
    "%s with %j survives a round trip, by column and by value",
    (type, spelling) => {
      const of = field(type, spelling);
      const [toText, fromText, one] = [
        converter(of, text, plain),
        converter(text, of, plain),
        valueConverter(of, text, plain),
      ];
      const survives = (values) => {
        const written = toText(columnOf(type, values), expect.unreachable);
        expect(valuesOf(written)).toEqual(values.map(one));
        for (const form of [written, columnOf("text", values.map(one))])
          expect(valuesOf(fromText(form, expect.unreachable))).toEqual(values);
      };
      fc.assert(fc.property(fc.array(fc.option(valuesBy[type]), { maxLength: 20 }), survives));
    },
  );

  test("any mask is refused in words, or writes within its bound and reads any text", () => {
    const pieces = fc.constantFrom(..."#0,.;E%‰¤'- yMdHhmsSaEZXzwWDFuGkKx`$\\\"".split(""), "${", "é");
    const masks = fc.array(pieces, { minLength: 1, maxLength: 12 }).map((each) => each.join(""));
    const cases = fc
      .constantFrom(...Object.keys(valuesBy))
      .chain((type) => fc.tuple(fc.constant(type), valuesBy[type]));
    const holds = (mask, [type, value], rules, junk) => {
      const of = field(type, mask);
      let writer;
      try {
        writer = byteWriter(of, rules);
      } catch (error) {
        expect(error.message).toMatch(/^The mask/);
        return;
      }
      const column = columnOf(type, [value]) as NumberColumn;
      const out = Buffer.alloc(4000);
      const end = writer.write(column, 0, out, 0);
      expect(end).toBeLessThanOrEqual(writer.mostBytes(column));
      converter(text, of, rules)(columnOf("text", [out.toString("utf8", 0, end), junk]), () => {});
    };
    fc.assert(fc.property(masks, cases, fc.constantFrom(plain, kettle, berlin), fc.string(), holds), { numRuns: 3000 });
  });
});

test("a column's everyday values are read as they would be one by one", () => {
  const spellings = [
    [field("integer", "#"), /^[-\d.]{1,11}$/],
    [field("decimal", "0.00"), /^-?\d{0,7}\.?\d{0,3}$/],
    [field("float"), /^[\d.e]{1,10}$/],
    [field("date", "yyyyMMdd"), /^[02]\d{3}[01]\d[0-3]\d{0,2}$/],
    [field("datetime", "dd.MM.yyyy HH:mm"), /^[0-3]\d\.0[23]\.202\d[ T]0[0-3]:[0-6]\d{0,2}$/],
    [field("datetime"), /^2024(-(03|10)-(27|3[12])[T ][02][2-4]:\d\d:[05]\d(Z|\.5)?|\/01\/02 03:04:05\.000)$/],
    [field("instant", "yyyy-MM-dd HH:mm:ss"), /^(1000|2024)-(03|10)-(27|31) [02][2-4]:\d\d:[05][\d/:]$/],
  ];
  for (const [of, pattern] of spellings) {
    for (const rules of [plain, kettle, berlin, { ...kettle, zone: berlin.zone }]) {
      const [readOne, readAll] = [byteReader(of, rules), converter(text, of, rules)];
      const texts = fc.sample(fc.stringMatching(pattern), 200).filter(Boolean);
      const expected = new NumberColumn(of.type, new Float64Array(texts.length).fill(NaN));
      texts.forEach((each, row) => readOne(Buffer.from(each), 0, each.length, expected, row));
      expect(valuesOf(expected).some((value) => value !== null)).toBe(true);
      expect(valuesOf(readAll(columnOf("text", texts), () => {}))).toEqual(valuesOf(expected));
    }
  }
});
