// Settings of single job entries that their examples leave at the default.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { zipOf } from "../../testing/workbooks.ts";

const written = ({ folder }, name) => readFileSync(join(folder, name), "utf8");
const listed = ({ folder }, name) => readdirSync(join(folder, name));

function chain(list, items) {
  const hops = items.slice(1).map(({ name }, at) => ({ from: items[at].name, to: name }));
  return JSON.stringify({ samovar: 1, name: "child", [list]: items, hops });
}
const jobOf = (...entries) => chain("entries", [{ name: "Start", type: "start" }, ...entries]);

test("a folder is empty but for some names", async () => {
  const options = { files: { "in/.keep": "" } };
  expect((await runEntry("folder-is-empty", { folder: "in", except: "\\.keep" }, options)).outcome).toBe("success");
  expect((await runEntry("folder-is-empty", { folder: "in" }, options)).outcome).not.toBe("success");
});

test("a wait that runs out may answer yes", async () => {
  const settings = { file: "never", mostSeconds: 0.01 };
  expect((await runEntry("wait-for-file", { ...settings, goOnAnyway: true })).outcome).toBe("success");
  expect((await runEntry("wait-for-file", settings)).outcome).not.toBe("success");
});

test("a file's variables reach the job above, as they are written", async () => {
  async function seenAbove(fileScope) {
    const child = jobOf({ name: "Set", type: "set-variables", file: "a.properties", fileScope, expand: false });
    const files = { "c.job.yaml": child, "a.properties": "SHOP=${AS_WRITTEN}" };
    return (await runEntry("job", { file: "c.job.yaml" }, { files })).variable("SHOP");
  }
  expect(await seenAbove("parent")).toBe("${AS_WRITTEN}");
  expect(await seenAbove("flow")).toBeUndefined();
});

test.for(["copy-files", "move-files"])("%s gives a file a new name, and forgets the old", async (type) => {
  const settings = { file: "a", to: "b", toFile: true, forgetOriginals: true };
  const result = await runEntry(type, settings, { files: { a: "text", c: "" }, resultFiles: ["a", "c"] });
  expect([written(result, "b"), result.resultFiles]).toEqual(["text", ["c"]]);
});

test("some result files are forgotten", async () => {
  const settings = { forget: true, forgetMatch: "[ab]", forgetExcept: "b" };
  expect((await runEntry("result-files", settings, { resultFiles: ["a", "b", "c"] })).resultFiles).toEqual(["b", "c"]);
});

test("chosen names are unpacked into the zip's own folder, and the zip is moved", async () => {
  const files = { "day.zip": await zipOf({ a: "", b: "", c: "" }) };
  const settings = { file: "day.zip", to: "out", match: "[ab]", except: "b", ownFolder: true };
  const result = await runEntry("unzip", { ...settings, afterwards: "move", moveTo: "done" }, { files });
  expect([listed(result, "out/day"), listed(result, "done")]).toEqual([["a"], ["day.zip"]]);
});

test("packed files are moved", async () => {
  const settings = { file: "in/a", to: "a.zip", afterwards: "move", moveTo: "done" };
  const result = await runEntry("zip", settings, { files: { "in/a": "" } });
  expect([listed(result, "in"), listed(result, "done")]).toEqual([[], ["a"]]);
});

describe.for(["job", "transformation"])("a child %s", (type) => {
  const files = {
    a: "",
    "c.transform.yaml": chain("steps", [
      { name: "Argument", type: "generate-rows", fields: [{ name: "v", value: "${1}" }] },
      { name: "Say", type: "write-to-log" },
    ]),
    "c.job.yaml": jobOf({ name: "Say", type: "write-to-log", message: "v = ${1}" }),
  };
  const file = type === "job" ? "c.job.yaml" : "c.transform.yaml";
  const options = { files, input: { fields: { shop: "text" }, rows: [["north"]] }, resultFiles: ["a"] };
  const run = (more) => runEntry(type, { file, arguments: ["listed"], ...more }, options);

  test("takes arguments from the row, and logs to a file", async () => {
    expect(written(await run({ argumentsFromRow: true, logFile: "child.log" }), "child.log")).toContain("v = north");
  });

  test("starts without rows or files", async () => {
    expect(await run({ clearRows: true })).toMatchObject({ rows: [], resultFiles: ["a"] });
    expect(await run({ clearFiles: true })).toMatchObject({ rows: [["north"]], resultFiles: [] });
  });
});

test("a wait is in its unit", async () => {
  const start = performance.now();
  await runEntry("wait", { time: 0.005, unit: "minutes" });
  // Only a lower bound, which a busy machine cannot break.
  expect(performance.now() - start).toBeGreaterThan(290);
});
