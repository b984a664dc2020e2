// A setting that no test or example sets could be ignored without anyone noticing.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFolder } from "../../base/built-file.ts";
import { importFlow } from "../../kettle/importer/import-flow.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { builtIns, groups } from "../../testing/setting-groups.ts";

function filesIn(folder, pattern) {
  const names = readdirSync(join(packageFolder(), folder), { recursive: true });
  return names.filter((name) => pattern.test(name)).map((name) => join(packageFolder(), folder, name));
}

/** The files beside this one are about many steps, so there each test counts only for the steps that it names. */
function testTexts() {
  return ["engine", "cli", "e2e"]
    .flatMap((folder) => filesIn(folder, /\.(test|spec)\.ts$/))
    .flatMap((file) => {
      const text = readFileSync(file, "utf8");
      return file.startsWith(import.meta.dirname) ? text.split(/^(?=test|describe)/m) : text;
    });
}

/** The steps of the recorded Kettle cases, with the settings that differ from the defaults. */
async function importedSteps() {
  const steps = [];
  for (const file of filesIn("engine/kettle/conformance/fixtures", /\.(ktr|kjb|hpl|hwf)$/)) {
    const { flow } = await importFlow(readFileSync(file), file);
    for (const step of (await tidyFlow(flow)).steps) steps.push({ ...step, kind: flow.kind });
  }
  return steps;
}

const names = (text, type) => new RegExp(`(["'/]|type: )${type}(?![\\w-])`).test(text);
const sets = (text, key) => new RegExp(`\\b${key}"?\\s*[:,}]`).test(text);

test("every setting is set by an example, a test of its step or entry, or a recorded Kettle case", async () => {
  const tests = testTexts();
  const imported = await importedSteps();
  const unset = builtIns.flatMap((member) => {
    const { kind, type, definition } = member;
    const uses = [...definition.examples, ...imported.filter((step) => step.kind === kind && step.type === type)];
    const texts = [JSON.stringify(uses.map(({ settings }) => settings)), ...tests.filter((text) => names(text, type))];
    const shared = Object.values(groups).flatMap(({ members, settings }) => (members.includes(member) ? settings : []));
    const missing = [...new Set(member.keys)].filter(
      (key) => !shared.includes(key) && !texts.some((text) => sets(text, key)),
    );
    return missing.length > 0 ? `${kind} ${type}: ${missing.join(" ")}` : [];
  });
  expect(unset.join("\n"), "Give these settings an example or a test").toBe("");
});
