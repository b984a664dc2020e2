import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { repositoryKinds, repositoryOf } from "../../testing/repositories.ts";
import { scratch } from "../../testing/scratch.ts";
import { findFlow, listFlows } from "./find-flow.ts";
import { loadFlow } from "../../app/flows/load-flow.ts";
import { openRepository } from "./open-repository.ts";
import { ConflictError, restore, save } from "./repository.ts";
import { searchFlows } from "../../app/flows/search.ts";

const A = "a.transform.yaml";
const flow = (description = "") => `samovar: 1\ndescription: "${description}"\n`;

/** Built inside the checkout, where its packages are found. */
async function buildCounter() {
  const outDir = join(import.meta.dirname, "../../../dist", `counter-${process.pid}`);
  const ssr = join(import.meta.dirname, "../../testing/counter-process.ts");
  onTestFinished(() => rmSync(outDir, { recursive: true }));
  await build({ configFile: false, logLevel: "error", build: { ssr, outDir } });
  return join(outDir, "counter-process.js");
}

describe.each(repositoryKinds)("a %s repository", (kind) => {
  test("keeps flows in directories, and the project's connections", async () => {
    const settings = "samovar: 1\nconnections:\n  shop: { type: sqlite, file: shop.db }\n";
    const files = { "samovar.yaml": settings, "it's é/b10.job.yaml": flow(), "it's é/b9.ktr": "", [A]: flow("first") };
    const { repository, fileOf } = await repositoryOf(kind, files);
    expect((await listFlows(repository)).map((each) => `${each.directory} ${each.name} ${each.kind}`)).toEqual([
      "/ a transformation",
      "/it's é b9 transformation",
      "/it's é b10 job",
    ]);
    expect(await loadFlow(fileOf(A))).toMatchObject({
      flow: { description: "first" },
      project: { folder: repository.folder, settings: { connections: { shop: { file: "shop.db" } } } },
    });
    await expect(loadFlow(fileOf("none.job.yaml"))).rejects.toThrow("none.job.yaml");
    await expect(save(repository, "../out.job.yaml", "", null)).rejects.toThrow("not a path inside");
  });

  test("finds a flow by directory and name, however they are typed", async () => {
    const names = ["x/load.transform.yaml", "x/load.ktr", "x/both.job.yaml", "x/both.transform.yaml"];
    const { repository, fileOf } = await repositoryOf(kind, Object.fromEntries(names.map((name) => [name, ""])));
    const find = (...place) => findFlow(repository.root, ...place);
    for (const directory of ["/x", "x/", "\\X"]) expect(await find(directory, "LOAD")).toBe(fileOf(names[0]));
    expect(await find("/", "x/load.ktr")).toBe(fileOf(names[1]));
    expect(await find("x", "both", "job")).toBe(fileOf(names[2]));
    await expect(find("x", "both")).rejects.toThrow("both.job.yaml or both.transform.yaml");
    await expect(find("/", "load")).rejects.toThrow("has no flow /load");
  });

  test("refuses a stale save, move or removal, and then changes nothing else either", async () => {
    const { repository, read } = await repositoryOf(kind, { [A]: flow() });
    const { version } = await repository.read(A);
    await save(openRepository(repository.root), A, flow("theirs"), version);
    const fresh = { path: "new.job.yaml", content: flow(), expected: null };
    for (const stale of [
      { path: A, content: flow("mine"), expected: version },
      { path: A, content: flow("mine"), expected: null },
      { path: A, content: null, expected: version },
      { from: A, path: "b.transform.yaml", content: flow(), expected: version },
    ])
      await expect(repository.apply([fresh, stale])).rejects.toThrow(ConflictError);
    expect((await repository.list()).paths).toEqual([A]);
    expect(await read(A)).toBe(flow("theirs"));
  });

  test("loses no save of two processes that write at once", async () => {
    const { repository, read } = await repositoryOf(kind, { "count.job.yaml": "0" });
    const outfile = await buildCounter();
    const children = [1, 2].map(() => fork(outfile, [repository.root], { execArgv: [] }));
    await Promise.all(children.map((child) => once(child, "message")));
    for (const child of children) child.send("go");
    expect((await Promise.all(children.map((child) => once(child, "exit")))).map(([code]) => code)).toEqual([0, 0]);
    expect(await read("count.job.yaml")).toBe("50");
    expect(readdirSync(repository.folder).filter((name) => /lock|journal/.test(name))).toEqual([]);
  });

  test("is searched in names and settings, and says what it could not search", async () => {
    const steps = "steps:\n  - name: Read\n    type: table-input\n    sql: |\n      select 1\n      from Orders\n";
    const files = { [A]: `samovar: 1\n${steps}`, "orders.job.yaml": flow(), "newer.job.yaml": "samovar: 99\n" };
    const { repository, fileOf } = await repositoryOf(kind, files);
    expect(await searchFlows(repository, "ORDERS")).toMatchObject({
      matches: [{ path: A, step: "Read", setting: ["sql"], text: "from Orders" }, { path: "orders.job.yaml" }],
      unreadable: ["newer.job.yaml"],
      more: false,
    });
    expect(await searchFlows(repository, "orders", 1)).toMatchObject({ matches: [{ path: A }], more: true });
    await expect(loadFlow(fileOf("newer.job.yaml"))).rejects.toThrow("from a newer Samovar");
  });
});

test("SQLite keeps each save as a revision, through a move, a deletion and a restore", async () => {
  const { repository, read } = await repositoryOf("sqlite", { [A]: flow("one") });
  const B = "x/b.transform.yaml";
  let { version } = await repository.read(A);
  for (const text of ["two", "two"]) version = await save(repository, A, flow(text), version);
  await repository.apply([{ from: A, path: B, content: flow("two"), expected: version, note: "Moved" }]);
  await repository.apply([{ path: B, content: null, expected: version }]);
  expect((await repository.list()).paths).toEqual([]);
  const first = (await repository.revisions(B)).at(-1);
  await restore(repository, B, first.id, null);
  expect(await read(B)).toBe(flow("one"));
  expect((await repository.revisions(B)).map(({ label, note }) => [label, note])).toEqual([
    ["Revision 4", "Restored from revision 1"],
    ["Revision 3", "Moved"],
    ["Revision 2", undefined],
    ["Revision 1", undefined],
  ]);
  await expect(restore(repository, B, first.id, version)).rejects.toThrow(ConflictError);
});

test("a newer repository, another database and any other file are refused and left alone", async () => {
  const { repository } = await repositoryOf("sqlite", {});
  const [other, text] = ["other.db", "text.samovar"].map((name) => join(repository.folder, name));
  new (loadSqlite())(repository.root).exec("PRAGMA user_version = 2").close();
  new (loadSqlite())(other).exec("CREATE TABLE mine (id)").close();
  writeFileSync(text, "some words, which are no database");
  for (const [file, cause] of [
    [repository.root, "format 2, from a newer Samovar"],
    [other, "not a Samovar repository"],
    [text, "not a Samovar repository"],
  ]) {
    await expect(openRepository(file).list()).rejects.toThrow(cause);
    await expect(save(openRepository(file), A, flow(), null)).rejects.toThrow(cause);
  }
});

test("an empty file, as a crash in the first save leaves, is an empty repository", async () => {
  const repository = openRepository(join(scratch({ "new.samovar": "" }), "new.samovar"));
  expect(await repository.read(A)).toBeUndefined();
  await save(repository, A, flow(), null);
  expect((await repository.list()).paths).toEqual([A]);
});

test("a folder's lock does not outlive a process that died", async () => {
  const lock = join(scratch(), ".samovar-lock");
  mkdirSync(lock);
  utimesSync(lock, 0, 0);
  await save(openRepository(join(lock, "..")), A, flow(), null);
  expect(existsSync(lock)).toBe(false);
});

test("a folder's revisions are its git commits", async () => {
  const cwd = scratch({ [`project/${A}`]: flow("committed") });
  const repository = openRepository(join(cwd, "project"));
  expect(await repository.revisions(A)).toEqual([]);
  const identity = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com", "-c", "commit.gpgsign=false"];
  for (const words of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "First"],
  ])
    execFileSync("git", [...identity, ...words], { cwd });
  writeFileSync(join(repository.root, A), flow("edited"));
  const [head] = await repository.revisions(A);
  expect(head).toMatchObject({ label: "HEAD", author: "Tester", note: "First" });
  expect(String(await repository.readRevision(A, head.id))).toBe(flow("committed"));
});
