import { expect, test } from "vitest";
import { runStep } from "../../../testing/run.ts";
import { scratch } from "../../../testing/scratch.ts";
import { sqlText, withSession } from "../duckdb/session.ts";

// DuckDB cannot write these types, so Apache Arrow wrote the files.
const files = {
  "exact.parquet": {
    base64:
      "UEFSMRUAFXQVZCwVBhUAFQYVBhwAAAAotS/9IDpNAQAkAgIAAAADBQCW/////+VFuOtqgs/y8att90zlJPAAAAAAAEsBACAwAhUAFSwVPiwVBhUAFQYVBhwAAAAotS/9IBaxAAACAAAAAwUVb7G2FNUcFv//////////FQQZPDUAGAZzY2hlbWEVBAAVDhU0FQIYBHdpZGUlChUEFXgsXBUEFXgAAAAVBCUCGAJhdGyMERw8AAAAAAAWBhkcGSwmABwVDhklBgAZGAR3aWRlFQwWBhaaARaKASYISRwVABUAFQIAPCkGGSYCBAAAACYAHBUEGSUGABkYAmF0FQwWBhZSFmQmkgFJHBUAFQAVAgA8KQYZJgIEAAAAFuwBFgYmCBbuAQAoIHBhcnF1ZXQtY3BwLWFycm93IHZlcnNpb24gMjUuMC4xGSwcAAAcAAAA1QAAAFBBUjE=",
  },
  "int96.parquet": {
    base64:
      "UEFSMRUAFTwVQCwVBhUAFQYVBhwAAAAedAIAAAADBRVv6mL9SAAAlYUlAP//TpGUTgAAiz0lABUAFTwVQCwVBhUAFQYVBhwAAAAedAIAAAADBQBs6mL9SAAAlYUlABj8TpGUTgAAiz0lABUEGTw1ABgGc2NoZW1hFQQAFQYlAhgEZmluZQAVBiUCGAV1c3VhbAAWBhkcGSwmABwVBhklBgAZGARmaW5lFQIWBhZiFmYmCEkcFQAVABUCADwpBhkmAgQAAAAmABwVBhklBgAZGAV1c3VhbBUCFgYWYhZmJm5JHBUAFQAVAgA8KQYZJgIEAAAAFsQBFgYmCBbMAQAoIHBhcnF1ZXQtY3BwLWFycm93IHZlcnNpb24gMjUuMC4xGSwcAAAcAAAAvwAAAFBBUjE=",
  },
  "nested.parquet": {
    base64:
      "UEFSMRUAFUwVJCwVAhUAFQYVBhwAAAAmFAIAAAACAAUGBAMAXgEAAJYVABUoFSwsFQIVABUGFQYcAAAAFEwCAAAAAgACAAAAAgMBAAAAAAAAABUEGXw1ABgGc2NoZW1hFQQANQIYAWwVAhUGTDwAAAA1BBgEbGlzdBUCABUOFTQVAhgHZWxlbWVudCUKFQQVeCxcFQQVeAAAADUCGAF0FQIVBkw8AAAANQQYBGxpc3QVAgAVBCUCGAdlbGVtZW50bIwRHDwAAAAAABYCGRwZLCYAHBUOGSUGABk4AWwEbGlzdAdlbGVtZW50FQIWAhZyFkomCEkcFQAVABUCADwpJgIAGUYAAAACAAAAJgAcFQQZJQYAGTgBdARsaXN0B2VsZW1lbnQVAhYCFk4WUiZSSRwVABUAFQIAPCkmAgAZRgAAAAIAAAAWwAEWAiYIFpwBACggcGFycXVldC1jcHAtYXJyb3cgdmVyc2lvbiAyNS4wLjEZLBwAABwAAAAqAQAAUEFSMQ==",
  },
};
const noValues = {
  base64:
    "UEFSMRUAFQwVECwVBBUAFQYVBhwAAAAGFAIAAAAEABUEGSw1ABgGc2NoZW1hFQIAFQIlAhgBZGy8AAAAFgQZHBkcJgAcFQIZJQYAGRgBZBUCFgQWMhY2JghJHBUAFQAVAgA8KQYZJgQAAAAAFjIWBCYIFjYAKCBwYXJxdWV0LWNwcC1hcnJvdyB2ZXJzaW9uIDI1LjAuMRkcHAAAAH4AAABQQVIx",
};

const read = (settings, options = { files }) => runStep("parquet-input", settings, options);
const typesOf = ({ fields }) => fields.map(({ type }) => type);

/** A folder with the files 1.parquet, 2.parquet… from these queries. */
async function written(...queries) {
  const folder = scratch();
  await withSession(async (session) => {
    for (const [at, query] of queries.entries())
      await session.run(`COPY (${query}) TO ${sqlText(`${folder}/${at + 1}.parquet`)}`);
  });
  return folder;
}

test("decimals of over 38 digits and instants with nanoseconds keep every digit", async () => {
  const { rows } = await read({ file: "exact.parquet" });
  expect(rows).toEqual([
    ["1.5", "2020-06-28T22:17:33.123456789Z"],
    [null, null],
    [`-${"9".repeat(50)}.25`, "1969-12-31T23:59:59.999999999Z"],
  ]);
});

test("only a column that has nanoseconds is text, unless they are dropped", async () => {
  const kept = await read({ file: "int96.parquet" });
  expect([typesOf(kept), kept.rows[0], kept.rows[2]]).toEqual([
    ["text", "datetime"],
    ["2020-06-28T22:17:33.123456789", "2020-06-28T22:17:33.123456"],
    ["1969-12-31T23:59:59.999999999", "1969-12-31T23:59:59.999999"],
  ]);
  const dropped = await read({ file: "int96.parquet", nanoseconds: "drop" });
  expect([typesOf(dropped), dropped.rows[0][0]]).toEqual([["datetime", "datetime"], "2020-06-28T22:17:33.123456"]);
});

test("what would change inside a list is refused", async () => {
  const refusal = async (name) => (await read({ file: "nested.parquet", fields: [{ name }] })).error?.message;
  expect(await refusal("l")).toMatch("l has decimals of over 38 digits nested in it");
  expect(await refusal("t")).toMatch("t has nanoseconds nested in it");
});

test("fields take the types that hold the values of all files", async () => {
  const folder = await written(
    "SELECT DATE '2024-01-01' d, 1 n, 1.5::DECIMAL(3,1) p, 5 mixed, '2024-01-01'::TIMESTAMP_NS t",
    "SELECT TIMESTAMP '2024-01-02 10:30' d, 2.5 n, 0.125 p, DATE '2024-01-03' mixed, '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS t",
  );
  const all = await read({ file: "*.parquet" }, { folder });
  expect(typesOf(all)).toEqual(["datetime", "decimal", "decimal", "text", "text"]);
  expect(all.rows).toEqual([
    ["2024-01-01T00:00:00", "1", "1.500", "5", "2024-01-01T00:00:00"],
    ["2024-01-02T10:30:00", "2.5", "0.125", "2024-01-03", "2024-01-01T00:00:00.000000001"],
  ]);
});

test("a file in which a column has no values does not decide its type", async () => {
  const folder = await written("SELECT DATE '2024-01-01' d");
  const all = await read({ file: "*.parquet" }, { folder, files: { "0.parquet": noValues } });
  expect([typesOf(all), all.rows.flat()]).toEqual([["date"], [null, null, "2024-01-01"]]);
});

test("in a file that a row names, a value that the example's type would change fails its row", async () => {
  const folder = await written(
    "SELECT DATE '2024-01-01' d, 1 n, TIMESTAMP '2024-01-01' t",
    `FROM (VALUES (TIMESTAMP '2024-01-02', NULL, NULL), ('2024-01-02 10:30', NULL, NULL), (NULL, true, NULL),
      (NULL, NULL, '2024-01-01 00:00:00.000000001'::TIMESTAMP_NS), ('10000-01-01', NULL, NULL)) v (d, n, t)`,
  );
  const input = { fields: { file: "text" }, rows: [["2.parquet"]] };
  const { rows, rejected } = await read({ fileField: "file", exampleFile: "1.parquet" }, { folder, input });
  expect(rows).toEqual([["2024-01-02", null, null]]);
  expect(rejected).toEqual([
    'd "2024-01-02T10:30:00" is of type datetime in its file, and the field is of type date',
    'n "true" is of type boolean in its file, and the field is of type integer',
    't "2024-01-01 00:00:00.000000001" is finer than a microsecond',
    expect.stringMatching("is outside the years 1 to 9999"),
  ]);
});
