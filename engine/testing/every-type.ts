import type { ExampleTable } from "../sdk/step.ts";

/** Awkward values of every type, for formats that must give back what they were given. */
export const everyType: ExampleTable = {
  fields: {
    text: "text",
    integer: "integer",
    decimal: "decimal",
    float: "float",
    boolean: "boolean",
    date: "date",
    datetime: "datetime",
    instant: "instant",
    binary: "binary",
  },
  rows: [
    [
      ' a "b",\r\n<é😀> & NULL ',
      "9223372036854775807",
      "123456.123456789012",
      0.1 + 0.2,
      true,
      "0001-01-01",
      "9999-12-31T23:59:59.999999",
      "2024-03-31T01:30:00.000001Z",
      "AP8=",
    ],
    [
      "NULL",
      "-9223372036854775808",
      "-12345678901234567890.500000000001",
      1e-300,
      false,
      "2024-02-29",
      "1969-12-31T23:59:59",
      "1900-01-01T00:00:00Z",
      "AAECAwQFBgcICQoLDA0ODw==",
    ],
    [
      "m".repeat(1_000_000),
      -1,
      "-0.000000000001",
      -1.5e300,
      true,
      "1970-01-01",
      "2024-01-31T10:00:00",
      "2024-01-31T10:00:00Z",
      "AA==",
    ],
    [null, null, null, null, null, null, null, null, null],
  ],
};

export const everyField = Object.entries(everyType.fields).map(([name, type]) => ({ name, type }));
