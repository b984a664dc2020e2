// The choice of files and the names of new ones, on every step and entry that has those settings.
import { readdirSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { expect } from "vitest";
import { runEntry } from "../../testing/jobs.ts";
import { startSftp, startSmtp } from "../../testing/network-servers.mjs";
import { runStep } from "../../testing/run.ts";
import { scratch } from "../../testing/scratch.ts";
import { testGroup } from "../../testing/setting-groups.ts";
import { zipOf } from "../../testing/workbooks.ts";

const NAMES = ["in/a", "in/b", "in/deep/c"];
const texts = (name, ...values) => ({ fields: { [name]: "text" }, rows: values.map((value) => [value]) });

/** Runs a source on copies of the file of its own example, and tells which of them its rows came from. */
async function readCopies({ type, definition }, more, options = {}) {
  const example = definition.examples.find(({ settings }) => settings.file && !settings.fields?.length);
  const [content] = Object.values(example.files);
  const settings = { ...example.settings, file: undefined, fileFields: [{ name: "from", value: "name" }], ...more };
  const files = { ...Object.fromEntries(NAMES.map((name) => [name, content])), empty: "" };
  const result = await runStep(type, settings, { files, ...options });
  const at = result.fields?.findIndex(({ name }) => name === "from");
  return { ...result, read: result.error?.message ?? [...new Set(result.rows.map((row) => row[at]))] };
}

const readsFiles = (more, names) => async (step) => expect((await readCopies(step, more)).read).toEqual(names);

async function readNamed(step, more, name = "in/b") {
  const exampleFile = step.paths.includes("exampleFile") && { exampleFile: "in/a" };
  const listed = step.type === "text-file-input" && {
    fields: (await readCopies(step, { file: "in/a", fileFields: [] })).fields.map((field) => ({ name: field.name })),
  };
  const options = { input: texts("named", name), variables: { PLACE: "in" } };
  return readCopies(step, { fileField: "named", ...exampleFile, ...listed, ...more }, options);
}

testGroup("sources", {
  files: readsFiles({ file: "in/b", files: [{ path: "in/a" }] }, ["b", "a"]),
  path: readsFiles({ files: [{ path: "in" }] }, ["a", "b"]),
  match: readsFiles({ files: [{ path: "in", match: "[bc]" }] }, ["b"]),
  except: readsFiles({ files: [{ path: "in", except: "b" }] }, ["a"]),
  subfolders: readsFiles({ files: [{ path: "in", subfolders: true }] }, ["a", "b", "c"]),
  async optional(step) {
    await readsFiles({ file: "in/a", files: [{ path: "gone", optional: true }] }, ["a"])(step);
    await readsFiles({ file: "in/a", files: [{ path: "gone" }] }, expect.stringContaining("gone"))(step);
  },
  fileField: async (step) => expect((await readNamed(step)).read).toEqual(["b"]),
  async keepInput(step) {
    expect((await readNamed(step, { keepInput: true })).rows[0]).toContain("in/b");
    expect((await readNamed(step, { keepInput: false })).rows[0]).not.toContain("in/b");
  },
  async expandNames(step) {
    expect((await readNamed(step, { expandNames: true }, "${PLACE}/b")).read).toEqual(["b"]);
    expect((await readNamed(step, {}, "${PLACE}/b")).read).not.toEqual(["b"]);
  },
  async exampleFile(step) {
    const { fields } = await readCopies(step, { file: "in/a" });
    expect((await readNamed(step, { keepInput: false })).fields).toEqual(fields);
    expect((await readNamed(step, { exampleFile: undefined })).status).toBe("failure");
  },
  fileFields: readsFiles({ file: "in/a", fileFields: [{ name: "from", value: "name" }] }, ["a"]),
  async value(step) {
    const fileFields = ["name", "folder", "row"].map((value) => ({ name: `its ${value}`, value }));
    const { rows, folder } = await readCopies(step, { file: "in/a", fileFields });
    expect(rows[0].slice(-3)).toEqual(["a", join(folder, "in"), 1]);
  },
  limit: async (step) => expect((await readCopies(step, { file: "in/?", limit: 1 })).rows).toHaveLength(1),
  async resultFiles(step) {
    const { resultFiles, folder } = await readCopies(step, { file: "in/?", resultFiles: true });
    expect(resultFiles).toEqual([join(folder, "in/a"), join(folder, "in/b")]);
    expect((await readCopies(step, { file: "in/?" })).resultFiles).toEqual([]);
  },
  async skipEmptyFiles(step) {
    const both = { file: "in/a", files: [{ path: "empty" }] };
    await readsFiles({ ...both, skipEmptyFiles: true }, ["a"])(step);
    expect((await readCopies(step, both)).read).not.toEqual(["a"]);
  },
});

/** Runs an output, and tells which files are there afterwards, without their usual ending. */
async function write({ type, definition }, more, { rows = ["x", "y"], before = [] } = {}) {
  const ending = extname(definition.examples.find(({ settings }) => settings.file).settings.file);
  const files = Object.fromEntries(before.map((name) => [name + ending, "old"]));
  const file = `${more.fileField ? "*" : "out"}${ending}`;
  const needed = type === "sql-file-output" && { table: "t", database: "sqlite" };
  const result = await runStep(type, { file, ...needed, ...more }, { input: texts("v", ...rows), files });
  expect(result.error).toBeUndefined();
  const short = (path) => basename(path, ending);
  const written = readdirSync(result.folder).filter((name) => !name.startsWith("."));
  return { written: written.map(short).toSorted(), handed: result.resultFiles.map(short) };
}

const writesFiles = (more, names, options) => async (step) =>
  expect((await write(step, more, options)).written).toEqual(names);

testGroup("outputs", {
  fileField: writesFiles({ fileField: "v" }, ["x", "y"]),
  stamp: writesFiles({ stamp: "_yyyy" }, [expect.stringMatching(/^out_2\d{3}$/)]),
  splitRows: writesFiles({ splitRows: 1 }, ["out_0", "out_1"]),
  async oldParts(step) {
    const before = ["out_2"];
    await writesFiles({ splitRows: 1, oldParts: "all" }, ["out_0", "out_1"], { before })(step);
    await writesFiles({ splitRows: 1, oldParts: "keep" }, ["out_0", "out_1", "out_2"], { before })(step);
  },
  extension: writesFiles({ file: "out.2024", extension: ".new", splitRows: 5 }, ["out.2024_0.new"]),
  async resultFiles(step) {
    expect((await write(step, { resultFiles: true })).handed).toEqual(["out"]);
    expect((await write(step, { resultFiles: false })).handed).toEqual([]);
  },
  async evenIfEmpty(step) {
    await writesFiles({ evenIfEmpty: true }, ["out"], { rows: [] })(step);
    await writesFiles({ evenIfEmpty: false }, [], { rows: [] })(step);
  },
});

const namesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => name)
    .toSorted();
const login = { host: "${HOST}", port: "${PORT}", user: "ana", password: "${PASSWORD}" };
const ALL = NAMES.map((name) => basename(name));
const intoFolder = () => ({ settings: { to: "out" }, took: ({ folder }) => namesIn(join(folder, "out")) });

/** For each entry, its other settings and the way to tell which files it took. */
const takers = {
  "copy-files": intoFolder,
  "move-files": intoFolder,
  unzip: async () => ({
    ...intoFolder(),
    contents: await Promise.all(ALL.map((name) => zipOf({ [name]: "text" }))),
  }),
  "delete-files": () => ({ took: ({ folder }) => ALL.filter((name) => !namesIn(folder).includes(name)) }),
  "result-files": () => ({
    settings: { forget: true },
    took: ({ resultFiles }) => resultFiles.map((path) => basename(path)),
  }),
  zip: () => ({
    settings: { to: "out.zip" },
    async took({ folder }) {
      await runEntry("unzip", { file: "out.zip", to: "out" }, { folder });
      return namesIn(join(folder, "out"));
    },
  }),
  // The files have 1, 2 and 4 bytes, so their total tells which they are.
  evaluate: () => ({
    settings: { of: "files", condition: "total_bytes > 0" },
    took: ({ log }) => ALL.filter((_, bit) => /total_bytes is (\d)/.exec(log)[1] & (1 << bit)),
  }),
  async mail() {
    const { variables, mails } = await startSmtp();
    return {
      variables,
      settings: { ...login, security: "none", from: "etl@example.com", to: "ana@example.com" },
      took: () => [...mails[0].text.matchAll(/filename="?(\w+)/g)].map(([, name]) => name),
    };
  },
  async upload() {
    const remote = scratch();
    const { variables } = await startSftp(remote);
    return { variables, settings: { ...login, hostKey: "${HOST_KEY}" }, took: () => namesIn(remote) };
  },
};

const takes =
  (more, names, options) =>
  async ({ type }) => {
    const { settings, took, variables, contents = ["1", "22", "4444"] } = await takers[type]();
    const files = Object.fromEntries(NAMES.map((name, at) => [name, contents[at]]));
    const result = await runEntry(type, { ...settings, ...more }, { files, variables, resultFiles: NAMES, ...options });
    expect(result.error ?? (await took(result))).toEqual(names);
  };

testGroup("selection", {
  files: takes({ file: "in/a", files: [{ path: "in/deep/c" }] }, ["a", "c"]),
  path: takes({ files: [{ path: "in" }] }, ["a", "b"]),
  match: takes({ files: [{ path: "in", match: "[bc]" }] }, ["b"]),
  except: takes({ files: [{ path: "in", except: "b" }] }, ["a"]),
  subfolders: takes({ files: [{ path: "in", subfolders: true }] }, ["a", "b", "c"]),
  optional: takes({ file: "in/a", files: [{ path: "gone", optional: true }] }, ["a"]),
  fromResult: takes({ fromResult: true }, ["b"], { resultFiles: ["in/b"] }),
  resultMatch: takes({ fromResult: true, resultMatch: "[ac]" }, ["a", "c"]),
  resultExcept: takes({ fromResult: true, resultExcept: "a" }, ["b", "c"]),
  fromRows: takes({ fromRows: true }, ["b"], { input: { fields: { in: "text", like: "text" }, rows: [["in", "b"]] } }),
  atLeast: takes({ file: "in/?", atLeast: 3 }, expect.stringContaining("It found 2 files, and needs at least 3")),
});
