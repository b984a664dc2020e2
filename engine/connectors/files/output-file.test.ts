import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandLine } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { appendingName, draftName, removeLeftovers } from "./leftovers.ts";

const killedDraft = (name) =>
  draftName(name).replace(`-${process.pid}-`, `-${spawnSync(process.execPath, ["-v"]).pid}-`);

test("what a killed run left is cleared up, and what a live one is writing is not", () => {
  const live = draftName("live.csv");
  const folder = scratch({
    [live]: "",
    [killedDraft("a.csv")]: "half",
    [appendingName(killedDraft("torn.csv"), 4, 0)]: "new rows\n",
    "torn.csv": "old\nnew r",
    [appendingName(killedDraft("since.csv"), 4, 0)]: "new rows\n",
    "since.csv": "old\nother\n",
  });
  removeLeftovers(folder);
  expect(readdirSync(folder).sort()).toEqual([live, "since.csv", "torn.csv"]);
  expect(["torn.csv", "since.csv"].map((name) => readFileSync(join(folder, name), "utf8"))).toEqual([
    "old\n",
    "old\nother\n",
  ]);
});

// A limit on the size of files stands in for a full disk.
test.skipIf(process.platform !== "linux").each([
  ["a draft", 600_000, "old\n"],
  ["an append", 150_000, "old\n".repeat(100_000)],
])("%s that does not fit is a clear error, and leaves the file as it was", (_, rows, before) => {
  const flow = `samovar: 1
name: copy
steps:
  - { name: Read, type: text-file-input, file: in.csv }
  - { name: Write, type: text-file-output, file: out.csv, append: true }
hops:
  - { from: Read, to: Write }
`;
  const folder = scratch({ "copy.transform.yaml": flow, "in.csv": `n\n${"1\n".repeat(rows)}`, "out.csv": before });
  const command = [
    "-c",
    'ulimit -f 1024; exec "$@"',
    "sh",
    process.execPath,
    commandLine,
    "run",
    "copy.transform.yaml",
  ];
  const { status, stderr } = spawnSync("sh", command, { cwd: folder, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringMatching(/out\.csv: the file is larger than the system allows/)]);
  expect(readdirSync(folder).sort()).toEqual(["copy.transform.yaml", "in.csv", "out.csv"]);
  expect(readFileSync(join(folder, "out.csv"), "utf8") === before).toBe(true);
});
