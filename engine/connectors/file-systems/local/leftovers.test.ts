import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../testing/scratch.ts";
import { claimFolder, removeLeftovers } from "./leftovers.ts";
import { localFileSystem } from "./local-file-system.ts";
import { trySystemLock } from "./lock-file.ts";
import { appendingName, draftName, lockName, ownerName } from "./names.ts";

const elsewhere = (token) => ({ machine: "abcdef", processId: process.pid, token });
const read = (folder, name) => readFileSync(join(folder, name), "utf8");

function thisProcess() {
  const claim = claimFolder(scratch());
  claim.release();
  return claim.owner;
}

test("what a killed run left is cleared up, and what a live one is writing is not", () => {
  const killed = { ...thisProcess(), processId: spawnSync(process.execPath, ["-v"]).pid };
  const live = draftName("live.csv", thisProcess(), 0);
  const folder = scratch({
    [live]: "",
    [draftName("a.csv", killed, 0)]: "half",
    [appendingName(`.torn.csv.samovar-${killed.machine}-${killed.processId}-0a1b2c3d`, 4, 0)]: "new rows\n",
    "torn.csv": "old\nnew r",
    [appendingName(draftName("since.csv", killed, 1), 4, 0)]: "new rows\n",
    "since.csv": "old\nother\n",
  });
  removeLeftovers(folder);
  expect(readdirSync(folder).sort()).toEqual([live, "since.csv", "torn.csv"]);
  expect([read(folder, "torn.csv"), read(folder, "since.csv")]).toEqual(["old\n", "old\nother\n"]);
});

test("another host's drafts are known by their owner's lock, or else by their age", () => {
  const [live, killed, fresh, old] = ["a1", "b2", "c3", "d4"].map((token) => draftName("o.csv", elsewhere(token), 0));
  const folder = scratch({ [live]: "", [killed]: "", [ownerName("b2")]: "", [fresh]: "", [old]: "" });
  const lock = trySystemLock(join(folder, ownerName("a1")));
  for (const name of [live, old]) utimesSync(join(folder, name), 1000, 1000);
  removeLeftovers(folder);
  lock.release();
  expect(readdirSync(folder).sort()).toEqual([live, fresh]);
});

test.for(["o.csv", `${"é".repeat(120)}.csv`])("an append that was killed on another host: %#", async (name) => {
  const torn = () =>
    scratch({
      [name]: "old\nnew r",
      [lockName(name)]: "",
      [appendingName(draftName(name, elsewhere("a1"), 0), 4, 0)]: "new rows\n",
    });
  const [swept, locked] = [torn(), torn()];
  expect(await localFileSystem.stat(join(swept, name))).toMatchObject({ size: 4 });
  removeLeftovers(swept);
  const unlock = await localFileSystem.lock(join(locked, name));
  await unlock();
  for (const folder of [swept, locked]) expect([readdirSync(folder), read(folder, name)]).toEqual([[name], "old\n"]);
});

test("an append that is under way is left alone", async () => {
  const draft = appendingName(draftName("o.csv", elsewhere("a1"), 0), 4, 0);
  const folder = scratch({ "o.csv": "old\nnew r", [draft]: "new rows\n" });
  const unlock = await localFileSystem.lock(join(folder, "o.csv"));
  removeLeftovers(folder);
  await unlock();
  expect([readdirSync(folder).sort(), read(folder, "o.csv")]).toEqual([[draft, "o.csv"], "old\nnew r"]);
});
