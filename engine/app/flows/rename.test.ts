import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { repositoryKinds, repositoryOf } from "../../testing/repositories.ts";
import { scratch } from "../../testing/scratch.ts";
import { callersOf } from "./callers.ts";
import { copyRepository } from "./copy.ts";
import { loadFlow } from "./load-flow.ts";
import { openRepository } from "../../storage/repositories/open-repository.ts";
import { moveDirectory, moveFlow, renameConnection } from "./rename.ts";

const LOAD = "sales/load.transform.yaml";

const job = (...files) =>
  `samovar: 1\n# Mine.\nentries:\n${files
    .map((file, index) => `  - { name: E${index}, type: transformation, checkpoint: true, file: ${file} } # why\n`)
    .join("")}`;

const reading = (file, name = "load") =>
  `samovar: 1\nname: ${name}\nsteps:\n  - { name: Read, type: text-file-input, file: ${file} }\n`;

const kettleJob = `<job><name>old</name><entries><entry><name>T</name><type>TRANS</type>
<filename>\${Internal.Entry.Current.Directory}/sales/load.ktr</filename></entry></entries></job>`;

describe.each(repositoryKinds)("in a %s repository", (kind) => {
  test("moving a flow rewrites every way to name it, and nothing else", async () => {
    const ways = (path, root) => [
      path,
      `"\${PROJECT_FOLDER}/${path}"`,
      `"\${FLOW_FOLDER}/../${path}"`,
      `${root}/${path}`,
    ];
    const other = "load.transform.yaml";
    const { repository, read } = await repositoryOf(kind, { [LOAD]: reading('"${FLOW_FOLDER}/in-${DAY}.csv"') });
    const content = job(...ways(LOAD, repository.folder), other);
    await repository.apply([{ path: "jobs/night.job.yaml", content, expected: null }]);
    const to = "archive/old/fill.transform.yaml";
    expect(await moveFlow(repository, LOAD, to)).toEqual({
      moved: [{ from: LOAD, to }],
      updated: ["jobs/night.job.yaml"],
      warnings: [],
    });
    expect(
      (await loadFlow(join(repository.root, "jobs/night.job.yaml"))).flow.steps.map((step) => step.settings.file),
    ).toEqual([to, `\${PROJECT_FOLDER}/${to}`, `\${FLOW_FOLDER}/../${to}`, join(repository.folder, to), other]);
    expect(await read("jobs/night.job.yaml")).toMatch(
      /# Mine.\n.*\n.*file: archive\/old\/fill.transform.yaml } # why\n/,
    );
    expect(await read(to)).toBe(reading('"${FLOW_FOLDER}/../../sales/in-${DAY}.csv"', "fill"));
    expect(await read(LOAD)).toBeUndefined();
  });

  test("moving a directory keeps the references into it, out of it and within it", async () => {
    const inner = (up) => job('"${FLOW_FOLDER}/load.transform.yaml"', `"\${FLOW_FOLDER}/${up}top.job.yaml"`);
    const files = {
      [LOAD]: reading("a.csv"),
      "sales/all.job.yaml": inner("../"),
      "top.job.yaml": job(LOAD),
      "sales2/x.job.yaml": job(),
    };
    const { repository, read } = await repositoryOf(kind, files);
    expect((await moveDirectory(repository, "/sales", "eu/shop")).moved).toHaveLength(2);
    expect(await read("eu/shop/all.job.yaml")).toBe(inner("../../"));
    expect(await read("eu/shop/load.transform.yaml")).toBe(reading("a.csv"));
    expect(await read("top.job.yaml")).toBe(job("eu/shop/load.transform.yaml"));
  });

  test("a converted job follows a child that it names as Kettle did", async () => {
    const converted = (file) => `${job(file)}imported: { from: old.kjb }\n`;
    const files = {
      [LOAD]: reading("a.csv"),
      "old.job.yaml": converted('"${Internal.Entry.Current.Directory}/sales/load.ktr"'),
    };
    const { repository, read } = await repositoryOf(kind, files);
    await moveFlow(repository, LOAD, "b.transform.yaml");
    await moveFlow(repository, "old.job.yaml", "jobs/new.job.yaml");
    expect(await read("jobs/new.job.yaml")).toBe(
      converted('"${FLOW_FOLDER}/../b.transform.yaml"').replace("old.kjb", "../old.kjb"),
    );
  });

  test("what cannot be rewritten is reported, and a move replaces nothing", async () => {
    const files = {
      [LOAD]: reading("a.csv"),
      "sales/load.ktr": "<transformation/>",
      "old.kjb": kettleJob,
      "open.job.yaml": job('"${WHERE}/load.transform.yaml"', '"${WHERE}/other.transform.yaml"'),
      "broken.job.yaml": "{",
      "plugin.job.yaml": job(LOAD).replace("type: transformation", "type: from-a-plugin"),
      "taken.transform.yaml": reading("b.csv"),
    };
    const { repository, read } = await repositoryOf(kind, files);
    await expect(moveFlow(repository, LOAD, "taken.transform.yaml")).rejects.toThrow("already exists");
    expect((await moveDirectory(repository, "sales", "shop")).warnings).toEqual([
      expect.stringContaining("broken.job.yaml cannot be opened"),
      expect.stringContaining("old.kjb is a Kettle or Hop file"),
      expect.stringContaining("open.job.yaml runs ${WHERE}/load.transform.yaml"),
      expect.stringContaining('plugin.job.yaml: "E0" is of a type that is not installed'),
      expect.stringContaining("shop/load.ktr is a Kettle or Hop file"),
    ]);
    expect(await read("old.kjb")).toBe(kettleJob);
  });

  describe("with an environment for each folder of flows", () => {
    const project = (prod) =>
      `samovar: 1\nenvironment: dev\nenvironments: { dev: { FLOWS: dev, ENV: dev }, prod: { FLOWS: ${prod}, ENV: prod } }\n`;
    const called = job('"${FLOWS}/x.transform.yaml"');
    const flows = { "dev/x.transform.yaml": reading("a.csv"), "prod/x.transform.yaml": reading("b.csv") };
    const open = (more) =>
      repositoryOf(kind, { "samovar.yaml": project("prod"), "a.job.yaml": called, ...flows, ...more });

    test("a move that one environment could not follow is refused", async () => {
      const { repository, read } = await open();
      const refused = (move, other) => expect(move).rejects.toThrow(`another flow in the environment ${other}`);
      await refused(moveFlow(repository, "dev/x.transform.yaml", "old/x.transform.yaml"), "prod");
      await refused(moveFlow(repository, "dev/x.transform.yaml", "dev/y.transform.yaml"), "prod");
      await refused(moveFlow(repository, "prod/x.transform.yaml", "old/x.transform.yaml"), "dev");
      await refused(moveDirectory(repository, "dev", "test"), "prod");
      expect([await read("a.job.yaml"), await read("dev/x.transform.yaml")]).toEqual([called, reading("a.csv")]);
    });

    test("a move out of a folder that each run may choose is refused", async () => {
      const { repository } = await open({
        "samovar.yaml": "samovar: 1\n",
        "a.job.yaml": `${called}parameters: { FLOWS: { default: dev } }\n`,
      });
      await expect(moveFlow(repository, "dev/x.transform.yaml", "x.transform.yaml")).rejects.toThrow("another folder");
    });

    test("a path that can be right in all of them is rewritten", async () => {
      const own = (up) => job(`"\${FLOW_FOLDER}/${up}\${ENV}/z.transform.yaml"`);
      const { repository, read } = await open({ "samovar.yaml": project("dev"), "b.job.yaml": own("") });
      await moveFlow(repository, "dev/x.transform.yaml", "old/x.transform.yaml");
      await moveFlow(repository, "b.job.yaml", "jobs/b.job.yaml");
      expect(await read("a.job.yaml")).toBe(job('"${FLOWS}/../old/x.transform.yaml"'));
      expect(await read("jobs/b.job.yaml")).toBe(own("../"));
    });

    test("a flow's callers are found in any of them", async () => {
      const { repository } = await open({ "b.job.yaml": job("dev/x.transform.yaml", '"${WHERE}/x.transform.yaml"') });
      expect(await callersOf(repository, join(repository.root, "prod/x.transform.yaml"))).toEqual([
        { path: "a.job.yaml", step: "E0", certain: true },
        { path: "b.job.yaml", step: "E1", certain: false },
      ]);
    });
  });

  test("a renamed connection is followed by steps, entries and log tables, but not where a flow has its own", async () => {
    const files = (name, inCapitals = name) => ({
      "samovar.yaml": `samovar: 1\nconnections:\n  # Ours.\n  ${name}: { type: sqlite, file: shop }\n  b: { type: sqlite }\n`,
      [LOAD]: `samovar: 1\nlogging:\n  runTable: { connection: ${name} }\nsteps:\n  - { name: shop, type: table-input, connection: ${name}, sql: shop }\n`,
      "a.job.yaml": `samovar: 1\nentries:\n  - { name: A, type: check-connections, connections: [b, ${inCapitals}] }\n`,
      "own.job.yaml": "samovar: 1\nconnections:\n  shop: {}\nentries:\n  - { name: A, type: sql, connection: shop }\n",
    });
    const { repository, read } = await repositoryOf(kind, files("shop", "SHOP"));
    await expect(renameConnection(repository, "shop", "b")).rejects.toThrow("already a connection");
    expect((await renameConnection(repository, "shop", "a, b: c")).updated).toEqual(["a.job.yaml", LOAD]);
    for (const [path, text] of Object.entries(files('"a, b: c"'))) expect(await read(path)).toBe(text);
  });

  test("a copy to the other kind is the same, checkpoint marks included, and replaces nothing", async () => {
    const files = {
      "samovar.yaml": "samovar: 1\nvariables: { A: b }\n",
      "a.job.yaml": job(LOAD),
      "old.kjb": kettleJob,
      "x.job.yaml": "{",
    };
    const { repository } = await repositoryOf(kind, files);
    const copy = openRepository(join(scratch(), kind === "folder" ? "copy.samovar" : "copy"));
    expect(await copyRepository(repository, copy)).toEqual({
      flows: 3,
      warnings: [expect.stringContaining("Data files")],
    });
    expect(copy.kind).not.toBe(kind);
    for (const [path, text] of Object.entries(files)) expect(String((await copy.read(path)).bytes)).toBe(text);
    expect((await loadFlow(join(copy.root, "a.job.yaml"))).flow.steps[0].checkpoint).toBe(true);
    await expect(copyRepository(repository, copy)).rejects.toThrow("already exists");
  });
});

test("a file from Windows keeps its byte-order mark and line ends", async () => {
  const fromWindows = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const block = (file) =>
    fromWindows(`samovar: 1\nentries:\n  - name: É\n    type: job\n    file: ${file}\n    checkpoint: true\n`);
  const files = { "a.job.yaml": block(">-\n      jobs\\b.job.yaml"), "jobs/b.job.yaml": job() };
  const { repository, read } = await repositoryOf("sqlite", files);
  await moveFlow(repository, "jobs/b.job.yaml", "c.job.yaml");
  expect(await read("a.job.yaml")).toBe(block("c.job.yaml"));
});

test("with no project, paths start at each flow, and stay right in a move and in a copy", async () => {
  const folder = openRepository(scratch({ [LOAD]: reading("a.csv"), "sales/a.job.yaml": job("load.transform.yaml") }));
  const read = async (repository, path) => String((await repository.read(path)).bytes);
  await moveFlow(folder, LOAD, "x/load.transform.yaml");
  expect(await read(folder, "x/load.transform.yaml")).toBe(reading("../sales/a.csv"));
  expect(await read(folder, "sales/a.job.yaml")).toBe(job("../x/load.transform.yaml"));
  const copy = openRepository(join(folder.root, "all.samovar"));
  await copyRepository(folder, copy);
  expect(await read(copy, "x/load.transform.yaml")).toBe(reading("sales/a.csv"));
  expect(await read(copy, "sales/a.job.yaml")).toBe(job("x/load.transform.yaml"));
});

test("schedules and alerts follow a flow and a folder", async () => {
  const settings = (folder, name) =>
    `samovar: 1\nschedules:\n  n: { flow: ${folder}/${name}.job.yaml, after: b.job.yaml } # Kept\nalerts:\n  - flows: [${folder}]\n`;
  const job = "samovar: 1\nentries: []\n";
  const repository = openRepository(scratch({ "samovar.yaml": settings("old", "a"), "old/a.job.yaml": job }));
  await moveFlow(repository, "old/a.job.yaml", "old/c.job.yaml");
  await moveDirectory(repository, "old", "new");
  expect(String((await repository.read("samovar.yaml"))!.bytes)).toBe(settings("new", "c"));
});
