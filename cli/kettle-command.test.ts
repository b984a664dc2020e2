import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { kjb, ktr, readCsv, writeText, xml } from "../engine/testing/kettle.ts";
import { scratch } from "../engine/testing/scratch.ts";
import { samovar } from "../engine/testing/command.ts";
import { parseKettleFlags } from "./kettle-flags.ts";

const parameters = { parameter: { name: "TO", default_value: "usual", description: "The output" } };
const repository = [
  { name: "files", base_directory: "../etl" },
  { name: "central", connection: "db" },
];
const files = {
  ".kettle/repositories.xml": xml({ repositories: { repository } }),
  "etl/sales/in.csv": "word\ntea\n",
  "etl/sales/load.ktr": ktr([readCsv("in.csv"), writeText("${TO}")], { info: { parameters } }),
  "etl/all.kjb": kjb([{ name: "Run", type: "TRANS", directory: "/sales", transname: "load" }], { parameters }),
  "aborts.kjb": kjb([{ name: "Stop", type: "ABORT" }]),
  "plugin.ktr": ktr([{ name: "Odd", type: "Plugin" }]),
};

test("flags are read in each of Kettle's spellings", () => {
  const words = [
    "/file:C:\\a b.ktr",
    "-Level",
    "Debug",
    '"-param:A=x=y"',
    "/param:B='z'",
    "--norep",
    "/data/in.csv",
    "-5",
  ];
  expect(parseKettleFlags(words)).toEqual({
    options: { file: "C:\\a b.ktr", level: "Debug", norep: "Y" },
    parameters: { A: "x=y", B: "z" },
    positional: ["/data/in.csv", "-5"],
  });
});

test("kitchen runs a repository's job with its parameters and log file", () => {
  const folder = scratch(files);
  const run = samovar(
    folder,
    "kitchen",
    "-rep=files",
    "-user=a",
    "-pass=b",
    "/dir:/",
    "-job",
    "all",
    "-param:TO=x",
    "-logfile=run.log",
  );
  expect(run.status, run.stdout + run.stderr).toBe(0);
  expect(readFileSync(join(folder, "etl/sales/x.txt"), "utf8")).toBe("tea\n");
  expect(readFileSync(join(folder, "run.log"), "utf8")).toContain("Finished");
});

test.for([
  [1, "kitchen -file=aborts.kjb", "Stop"],
  [3, "pan -file=plugin.ktr", "could not be imported"],
  [1, "kitchen -file=aborts.kjb -parm:TO=x", "-parm is no flag of kitchen"],
  [7, "pan -file=gone.ktr", "no such file"],
  [7, "pan -rep=central -trans=load", "Export Repository"],
  [7, "pan -file=etl/sales/load.ktr -listparam", "Parameter: TO=, default=usual : The output"],
  [6, "pan -version", "Samovar"],
  [9, "kitchen", "Usage: samovar kitchen"],
])("status %i for %s", ([status, line, words]) => {
  const run = samovar(scratch(files), ...line.split(" "));
  expect([run.status, run.stdout + run.stderr]).toEqual([status, expect.stringContaining(words)]);
});

test("import prints each file's report as JSON, and fails if one did not open", () => {
  const folder = scratch({ ...files, "bad.ktr": "" });
  const run = samovar(folder, "import", "plugin.ktr", "bad.ktr", "--out", "new", "--json", "--no-keychain");
  expect(run.status).toBe(1);
  expect(JSON.parse(run.stdout)).toMatchObject([
    { file: join(folder, "bad.ktr"), output: null, complete: false },
    {
      output: join(folder, "new/plugin.transform.yaml"),
      complete: false,
      unsupported: [{ step: "Odd", type: "Plugin" }],
    },
  ]);
});
