import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ZipFile } from "yazl";
import { runEntry } from "../../../testing/jobs.ts";
import { scratch } from "../../../testing/scratch.ts";

async function zipOf(files, options = { compress: false }) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(files)) zip.addBuffer(Buffer.from(text), name, options);
  zip.end();
  return Buffer.concat(await zip.outputStream.toArray());
}

const patched = (bytes, from, to) => Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");
const read = ({ folder }, file) => readFileSync(join(folder, file), "utf8");
const link = (folder, name, target) => symlinkSync(join(folder, target), join(folder, name), "junction");

describe("Unzip", () => {
  const unzip = (zip, options) =>
    runEntry("unzip", { file: "in.zip", to: "out", existing: "replace" }, { files: { "in.zip": zip }, ...options });

  test.for(["../escaped", "..\\escaped", "/x/escaped"])("refuses the name %s", async (name) => {
    const result = await unzip(patched(await zipOf({ "good.txt": "", "xx/escaped": "" }), "xx/escaped", name));
    expect(result.outcome).toBe("failure");
    expect(readdirSync(result.folder)).toEqual(["in.zip"]);
  });

  test("does not write through a link that leads out of the folder", async () => {
    const folder = scratch({ "out/keep": "", "elsewhere/keep": "" });
    link(folder, "out/link", "elsewhere");
    expect((await unzip(await zipOf({ "link/new/a": "" }), { folder })).error).toContain("would land outside");
    expect(readdirSync(join(folder, "elsewhere"))).toEqual(["keep"]);
  });

  test("refuses a bomb", async () => {
    const zip = await zipOf({ a: "0".repeat(1000) }, {});
    zip.writeUInt32LE(2 ** 31, zip.indexOf("PK\x01\x02") + 24);
    expect((await unzip(zip)).error).toContain("times its size");
  });

  test("unpacks nothing of a damaged zip", async () => {
    const result = await unzip(patched(await zipOf({ a: "sound", b: "intact" }), "intact", "broken"));
    expect(result.error).toContain("Cannot unpack b from in.zip: it is damaged");
    expect(readdirSync(join(result.folder, "out"))).toEqual([]);
  });
});

test("a zip can be added to, never packs itself, and unpacks to the same files", async () => {
  const folder = scratch({ "in/a.csv": "old", "in/süd/b.csv": "b" });
  const zip = (files) =>
    runEntry("zip", { file: "in/**/*", to: "in/all.zip", existing: "add", afterwards: "delete" }, { folder, files });
  await zip();
  await zip({ "in/a.csv": "new", "in/c.csv": "c" });
  const result = await runEntry("unzip", { file: "in/all.zip", to: "out", addToResult: true }, { folder });
  expect(result.resultFiles).toEqual(["out/süd/b.csv", "out/a.csv", "out/c.csv"]);
  expect(result.resultFiles.map((file) => read(result, file))).toEqual(["b", "new", "c"]);
});

test("nothing is moved if one file would replace another, or itself", async () => {
  const files = { "in/north/a.csv": "north", "in/south/a.csv": "south" };
  const result = await runEntry(
    "move-files",
    { file: "in/**/*.csv", to: "out", flatten: true, existing: "replace" },
    { files },
  );
  expect(result.error).toContain("Two files would both become");
  expect(existsSync(join(result.folder, "out"))).toBe(false);
  expect(
    (await runEntry("copy-files", { file: "in/north", to: "in/north", existing: "replace" }, { files })).error,
  ).toContain("would replace itself");
});

test("result files follow a move, with the time in their names", async () => {
  const settings = {
    fromResult: true,
    resultMatch: String.raw`.*\.csv`,
    to: "done",
    stamp: "_yyyy",
    addToResult: true,
  };
  const result = await runEntry("move-files", settings, {
    files: { "a.csv": "", "b.log": "" },
    resultFiles: ["a.csv", "b.log"],
  });
  expect(result.resultFiles).toEqual(["b.log", expect.stringMatching(/^done\/a_\d{4}\.csv$/)]);
});

test("Delete follows no link out of its folder", async () => {
  const folder = scratch({ "work/a.bak": "", "elsewhere/b.bak": "kept" });
  link(folder, "work/link", "elsewhere");
  for (const settings of [
    { file: "work/**/*.bak" },
    { files: [{ path: "work", subfolders: true }] },
    { folders: ["work"] },
  ])
    expect(read(await runEntry("delete-files", settings, { folder }), "elsewhere/b.bak")).toBe("kept");
  expect(readdirSync(folder)).toEqual(["elsewhere"]);
});

test.for(["${DIR}.", "in/${DIR}", "./${DIR}/*", "./${DIR}/**/*"])(
  "Delete empties no folder by mistake for %s",
  async (file) => {
    const result = await runEntry(
      "delete-files",
      { file },
      { files: { "a.csv": "a", "in/a.csv": "a" }, variables: { DIR: "" } },
    );
    expect([result.outcome, read(result, "a.csv")]).toEqual(["failure", "a"]);
  },
);

test("runs that add to one zip at once keep each other's files", async () => {
  const names = ["a", "b", "c"];
  const folder = scratch(Object.fromEntries(names.map((name) => [name, name])));
  await Promise.all(
    names.map((file) => runEntry("zip", { file, to: "all.zip", existing: "add" }, { folder, name: file })),
  );
  await runEntry("unzip", { file: "all.zip", to: "out" }, { folder });
  expect(readdirSync(join(folder, "out")).sort()).toEqual(names);
});

test("of two runs that want one free name, neither replaces the other's file", async () => {
  const folder = scratch({ "a/x.csv": "a", "b/x.csv": "b" });
  const copy = (from) =>
    runEntry("copy-files", { file: `${from}/x.csv`, to: "out", existing: "number" }, { folder, name: from });
  const results = await Promise.all(["a", "b"].map(copy));
  const copied = ["a", "b"].filter((_, index) => results[index].outcome === "success");
  expect(
    readdirSync(join(folder, "out"))
      .map((name) => read({ folder }, `out/${name}`))
      .sort(),
  ).toEqual(copied);
  expect(copied).not.toEqual([]);
});
