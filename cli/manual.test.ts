// On a page, "```yaml file=NAME" is written into a copy of the example project, and "```console test" or "```sh test" is
// run there. Each command must succeed and print the lines under it, in which … stands for any text.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { slug } from "github-slugger";
import { expect, onTestFinished, test } from "vitest";
import { packageFolder } from "../engine/base/built-file.ts";
import { registries } from "../engine/sdk/catalog.ts";
import { flowFileSchema, reservedSettings } from "../engine/storage/repositories/flow-file.ts";
import { projectFileSchema } from "../engine/storage/repositories/project-format.ts";
import { commandsIn, FENCE, fenceIn, fencesOf, pages, writtenPages } from "../engine/testing/manual.ts";
import { samovar } from "../engine/testing/run.ts";

const prose = (text) => text.replace(FENCE, "");

/** As GitHub names them. */
const anchorsOf = (text) => [...prose(text).matchAll(/^#+ (.*)/gm)].map(([, heading]) => slug(heading));

test.each(pages)("every link in $name leads somewhere", ({ file, text }) => {
  const links = [
    ...prose(text)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!\w+:)([^)\s]+)\)/g),
  ].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [path, anchor] = link.split("#");
    const target = path ? resolve(dirname(file), path) : file;
    return !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, "utf8")).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the front page leads to every page", () => {
  const { text } = pages.find(({ name }) => name === join("docs", "README.md"));
  const unlisted = pages.map(({ name }) => basename(name)).filter((name) => !text.includes(`${name})`));
  expect(unlisted.filter((name) => name !== "README.md")).toEqual([]);
});

test("the comments that tie a section to steps or entries name ones that exist", () => {
  const kinds = { steps: registries.transformation, entries: registries.job };
  const marks = pages.flatMap(({ text }) => [...text.matchAll(/^<!-- (\w+): (.*) -->/gm)]);
  expect(marks.length).toBeGreaterThan(20);
  expect(marks.flatMap(([, kind, types]) => types.split(" ").filter((type) => !kinds[kind].has(type)))).toEqual([]);
});

test("docs/file-format.md names every key of a flow, a step and a project", () => {
  const { text } = pages.find(({ name }) => name.endsWith("file-format.md"));
  const shapes = [flowFileSchema, flowFileSchema.shape.conventions.unwrap(), projectFileSchema];
  const keys = [...shapes.flatMap(({ shape }) => Object.keys(shape)), ...reservedSettings];
  expect(keys.filter((key) => !text.includes(`\`${key}\``))).toEqual([]);
});

/** What the examples that no test runs need. */
const NOT_RUN = { "npm start": "a fresh checkout", "docker build": "Docker" };

function examplesThatTestsTake() {
  const code = ["cli", "e2e", "engine", "renderer"].flatMap((folder) =>
    readdirSync(join(packageFolder(), folder), { recursive: true })
      .filter((name) => /(^testing.\w+|\.test|\.spec)\.tsx?$/.test(name))
      .map((name) => readFileSync(join(packageFolder(), folder, name), "utf8")),
  );
  const calls = code.flatMap((text) => [...text.matchAll(/exampleIn\(\s*"([^"]+)",\s*"([^"]+)"/g)]);
  return calls.map(([, page, has]) => fenceIn(page, has).body);
}

/** A command finds the project's file and the step tests by itself. Any other file must be named. */
function isRunOnItsPage({ mark }, text) {
  const fences = fencesOf(text);
  const commands = fences.filter((fence) => fence.mark === "test");
  if (!mark.startsWith("file=")) return mark === "test";
  const name = mark.slice("file=".length);
  const sought = name === "samovar.yaml" ? "samovar run" : name.endsWith(".test.yaml") ? "samovar test" : name;
  const users = commands.length > 0 ? [...commands, ...fences.filter((fence) => fence.mark.startsWith("file="))] : [];
  return users.some(({ body }) => body.includes(sought));
}

test("every example is run, on its page or by a test that takes it with exampleIn", () => {
  const taken = examplesThatTestsTake();
  const left = writtenPages.flatMap(({ name, text }) =>
    fencesOf(text)
      .filter((fence) => !isRunOnItsPage(fence, text) && !taken.includes(fence.body))
      .filter(({ body }) => !Object.keys(NOT_RUN).some((start) => body.startsWith(start)))
      .map(({ body }) => `${name}: ${body}`),
  );
  expect(left).toEqual([]);
});

const printing = (line) =>
  new RegExp(
    line
      .trim()
      .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
      .replace(/ ?… ?/g, ".*")
      .replace(/ +/g, " +"),
  );

const readersKettleFile = join(packageFolder(), "engine/kettle/conformance/fixtures/calculator/rounding.ktr");
const withExamples = pages.filter(({ text }) => fencesOf(text).some(({ mark }) => mark === "test"));

/** A newcomer reads these one after another, in one example project. */
const FIRST_PAGES = [
  "tutorial",
  "load-a-file",
  "keep-a-table-up-to-date",
  "find-a-bad-row",
  "move-from-kettle",
  "run-every-night",
];
const firstPages = FIRST_PAGES.map((page) => pages.find(({ name }) => name === join("docs", `${page}.md`)));
const readings = [
  { name: "the first pages, in turn,", text: firstPages.map(({ text }) => text).join("\n") },
  ...withExamples.filter((page) => !firstPages.includes(page)),
];

test.each(readings)("the examples in $name run, and print what it says", { timeout: 300_000 }, ({ text }) => {
  const scratch = mkdtempSync(join(tmpdir(), "samovar-manual-"));
  onTestFinished(() => rmSync(scratch, { recursive: true }));
  const cwd = join(scratch, "example");
  cpSync(join(packageFolder(), "assets", "example"), cwd, { recursive: true });
  if (text.includes("etl/load.ktr")) cpSync(readersKettleFile, join(cwd, "etl", "load.ktr"));
  for (const fence of fencesOf(text)) {
    if (fence.mark.startsWith("file=")) {
      const file = join(cwd, fence.mark.slice("file=".length));
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, fence.body);
    }
    for (const { words, prints } of fence.mark === "test" ? commandsIn(fence) : []) {
      const { status, stdout, stderr } = samovar(words, { cwd, env: { SAMOVAR_HOME: join(scratch, "home") } });
      expect(status, `${words.join(" ")}\n${stderr}`).toBe(0);
      for (const line of prints) expect(stdout + stderr).toMatch(printing(line));
    }
  }
});
