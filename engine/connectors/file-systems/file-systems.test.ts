import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, mkdirSync, readdirSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { FileChanged } from "../../sdk/file-system.ts";
import { runEntry } from "../../testing/jobs.ts";
import { runStep } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { readBytes, statFile, withLocks, withOpenFile } from "./file-systems.ts";
import { nameFault } from "./local/names.ts";

test.for(["gs://bucket/out.csv", "zip:file:///a.zip!/a.csv"])("%s is refused", async (file) => {
  const folder = scratch({ "a.csv": "a\n" });
  const messages = [
    (await runStep("text-file-output", { file }, { input: { fields: { a: "text" }, rows: [["x"]] }, folder })).error
      .message,
    (await runStep("text-file-input", { file }, { folder })).error.message,
    (await runEntry("copy-files", { file: "a.csv", to: file }, { folder })).error,
  ];
  for (const message of messages) expect(message).toMatch(/cannot read or write files at (gs|zip:file):\/\/ addresses/);
  expect(readdirSync(folder)).toEqual(["a.csv"]);
});

describe("an open file", () => {
  async function readAfter(change) {
    const path = join(scratch({ a: "old", b: "new" }), "a");
    utimesSync(path, 1000, 1000);
    // The system's clock for files ticks every few milliseconds.
    await setTimeout(12);
    const file = await statFile(path);
    const outcome = (read) => read.then(String, (error) => (error instanceof FileChanged ? "changed" : error));
    return withOpenFile(file, async (opened) => {
      change(path, join(path, "../b"));
      return { open: await outcome(opened.read(0, 3)), later: await outcome(readBytes(file)) };
    });
  }

  test("keeps its version when the file is replaced or moved, and nobody opens the new one by mistake", async () => {
    expect(await readAfter((path, other) => renameSync(other, path))).toEqual({ open: "old", later: "changed" });
    expect(await readAfter((path, other) => renameSync(path, other))).toEqual({ open: "old", later: "changed" });
    expect(await readAfter((path) => chmodSync(path, 0o400))).toEqual({ open: "old", later: "old" });
  });

  test("can be copied though it grows, as a log does", async () => {
    const folder = scratch({ a: "old" });
    await withOpenFile(await statFile(join(folder, "a")), (opened) => {
      appendFileSync(join(folder, "a"), "er");
      return opened.copyTo(join(folder, "b"));
    });
    expect(String(await readBytes(await statFile(join(folder, "b"))))).toBe("older");
  });

  test("notices a change in place", async () => {
    const changed = { open: "changed", later: "changed" };
    expect(await readAfter((path) => writeFileSync(path, "new"))).toEqual(changed);
    expect(await readAfter((path) => appendFileSync(path, "er"))).toEqual(changed);
    const disguise = (path) => {
      writeFileSync(path, "new");
      utimesSync(path, 1000, 1000);
    };
    if (process.platform === "linux") expect(await readAfter(disguise)).toEqual(changed);
  });
});

describe("a file's lock", () => {
  test("is held by one at a time, in whatever order several are asked for", async () => {
    const folder = scratch();
    const [a, b] = [join(folder, "a"), join(folder, "b")];
    const events = [];
    const work = async () => {
      events.push("in");
      await setTimeout(5);
      events.push("out");
    };
    await Promise.all([[a, b], [b, a], [b, a, b], [a]].map((paths) => withLocks(paths, work)));
    expect([events.join(" "), readdirSync(folder)]).toEqual([Array(4).fill("in out").join(" "), []]);
  });

  test("keeps this process waiting for another, until Stop or until the other is killed", async () => {
    const folder = scratch();
    const library = createRequire(import.meta.url).resolve("fs-native-extensions");
    const script = `require(process.argv[1]).tryLock(fs.openSync(".a.samovar-lock", "w")); console.log(); setTimeout(() => {}, 60_000)`;
    const holder = spawn(process.execPath, ["-e", script, library], { cwd: folder });
    try {
      await once(holder.stdout, "data");
      const lock = (signal) => withLocks([join(folder, "a")], async () => "got it", { signal });
      await expect(lock(AbortSignal.timeout(50))).rejects.toThrow("aborted");
      holder.kill("SIGKILL");
      expect([await lock(), readdirSync(folder)]).toEqual(["got it", []]);
    } finally {
      holder.kill("SIGKILL");
    }
  });

  test("waits for the lease of a host without system locks, until it lapses", async () => {
    const folder = scratch();
    mkdirSync(join(folder, ".a.samovar-lock"));
    const lock = (signal) => withLocks([join(folder, "a")], async () => "got it", { signal });
    await expect(lock(AbortSignal.timeout(30))).rejects.toThrow("aborted");
    utimesSync(join(folder, ".a.samovar-lock"), 0, 0);
    expect([await lock(), readdirSync(folder)]).toEqual(["got it", []]);
  });
});

test("each system has its own impossible names", () => {
  const refused = (platform, root, names) => names.filter((name) => nameFault(root + name, platform));
  const names = ["con.csv", "NUL", "console.csv", "a.", "a ", "a:b", "é".repeat(200), "x".repeat(256)];
  expect(refused("win32", "C:\\out\\", names)).toEqual(["con.csv", "NUL", "a.", "a ", "a:b", names[7]]);
  expect(refused("darwin", "/out/", names)).toEqual([names[7]]);
  expect(refused("linux", "/out/", names)).toEqual(names.slice(6));
});
