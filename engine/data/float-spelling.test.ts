import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultConventions } from "../../shared/flow.ts";
import { Batch } from "./batch.ts";
import { joinColumns, valuesOf } from "./column.ts";
import { converter, throwFailure } from "./convert.ts";
import { decimalFromText, decimalToText, narrow, placePoint } from "./exact.ts";
import { putShortest, SHORTEST_BYTES } from "./float-spelling.ts";
import { packBatch, unpackBatch } from "./pack.ts";
import { fromRecords, toRecords } from "./records.ts";
import { TextColumn } from "./text-column.ts";

const text = { name: "n", type: "text" };
const read = (texts, field) =>
  converter(text, { name: "n", ...field }, defaultConventions)(TextColumn.fromStrings(texts), throwFailure);
const spell = (column, field) =>
  converter({ name: "n", ...field }, text, defaultConventions)(column, throwFailure).strings;

function* floats(count) {
  let seed = 1;
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  for (let made = 0; made < count; made++) {
    const size = (random() + random() / 2 ** 31) * 10 ** Math.floor(random() * 24 - 7);
    yield* [size, Number(size.toPrecision(1 + (made % 16))), Math.fround(size)];
  }
  for (let power = -20; power < 60; power++) {
    for (const near of [2 ** power, Number(`1e${power}`)]) yield* [near, near * (1 + 2 ** -52), near * (1 - 2 ** -53)];
  }
}

test("a float is written in the digits that JavaScript gives it, and they read as the same float", () => {
  const values = [...floats(20_000)].map((size, at) => (at % 2 === 0 ? size : -size));
  const texts = values.map(decimalToText);
  const column = read(texts, { type: "float" });
  expect(values.filter((value, row) => column.values[row] !== value)).toEqual([]);
  expect(spell(column, { type: "float" }).filter((spelt, row) => spelt !== texts[row])).toEqual([]);
});

test("nearly all everyday floats are written with no string", () => {
  const out = new Uint8Array(SHORTEST_BYTES);
  const everyday = [...floats(2000)].filter((size) => size > 1e-4 && size < 1e9);
  expect(everyday.filter((size) => putShortest(size, out, 0) < 0).length).toBeLessThan(everyday.length / 20);
});

const longDecimals = fc
  .tuple(fc.constantFrom("", "-"), fc.stringMatching(/^[1-9]\d{0,17}(\d{0,15}|0{0,15})$/), fc.nat(26))
  .map(([sign, digits, scale]) => sign + placePoint(digits, scale));

test("a long decimal keeps every digit, and has its nearest float, wherever its column is moved", () => {
  const keeps = (texts, decimalSymbol) => {
    const column = read(
      texts.map((each) => each?.replace(".", decimalSymbol) ?? null),
      { type: "decimal", decimalSymbol },
    );
    const exact = texts.map((each) => each && decimalFromText(each));
    expect(valuesOf(column)).toEqual(exact);
    expect([...column.values]).toEqual(texts.map((each) => Number(each ?? NaN)));
    expect(spell(column, { type: "decimal" })).toEqual(exact.map((each) => each && decimalToText(each)));

    const batch = Batch.of([column], new Float64Array(texts.length));
    expect(valuesOf(unpackBatch(packBatch(batch)).column(0))).toEqual(exact);
    expect(valuesOf(fromRecords(toRecords(batch).bytes, texts.length, ["decimal"]).batch.column(0))).toEqual(exact);
    const turned = column.take(Int32Array.from(texts.keys()).reverse());
    expect(valuesOf(joinColumns([turned, column]))).toEqual([...exact.toReversed(), ...exact]);
    turned.set(0, "0.12345678901234567");
    expect([turned.get(0), valuesOf(column)]).toEqual(["0.12345678901234567", exact]);
  };
  const columns = fc.array(fc.option(longDecimals), { minLength: 1, maxLength: 30 });
  fc.assert(fc.property(columns, fc.constantFrom(".", ","), keeps), { seed: 1, numRuns: 200 });
});

test("a decimal halfway between two floats goes to the even one", () => {
  const texts = ["9007199254740993", "4503599627370497.5", "4503599627370496.5", "1125899906842624.125"];
  expect([...read(texts, { type: "decimal" }).values]).toEqual(texts.map(Number));
});

test("a long integer is exact up to 64 bits", () => {
  const edges = [2n ** 53n - 1n, 2n ** 53n, -(2n ** 53n), 2n ** 53n + 1n, 2n ** 63n - 1n, -(2n ** 63n), 10n ** 15n];
  const wholes = [...edges, ...fc.sample(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), { seed: 1, numRuns: 500 })];
  const column = read(wholes.map(String), { type: "integer" });
  expect(valuesOf(column)).toEqual(wholes.map(narrow));
  expect(spell(column, { type: "integer" })).toEqual(wholes.map(String));
  expect(() => read([String(2n ** 63n)], { type: "integer" })).toThrow("too large for an integer");
});
