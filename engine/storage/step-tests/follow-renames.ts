import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Scalar } from "yaml";
import { isMap, isScalar, parseDocument } from "yaml";
import { MAIN, REJECTED } from "../../../shared/flow.ts";
import type { NamePairs, Rename } from "../../../shared/renames.ts";
import { newNameOf } from "../../../shared/renames.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { withScalars } from "../repositories/edits.ts";
import type { StepTest } from "./test-file.ts";
import { readTests, TEST_SUFFIX, testFileOf, UNCONVERTED } from "./test-file.ts";

/** A name in a test, and the node of the file that spells it. */
interface Named {
  node: unknown;
  name: string;
}

function follow(named: Named[], names: NamePairs): void {
  for (const each of named) each.name = newNameOf(each.name, names);
}

/** Every name of one test, after the renames. `nodeAt` finds a part of the test in its file. */
function renamedIn(test: StepTest, nodeAt: (path: SettingPath) => unknown, renames: Rename[]): Named[] {
  const step = { node: nodeAt(["step"]), name: test.step };
  const parameters = ["parameters", "variables"].flatMap((key) => {
    const map = nodeAt([key]);
    return isMap(map) ? map.items.map((item) => ({ node: item.key, name: String(item.key) })) : [];
  });
  const table = (path: SettingPath, fields: { name: string }[], of: "input" | "output", port: string) => {
    return { of, port, named: fields.map(({ name }, at) => ({ node: nodeAt([...path, "fields", at, "name"]), name })) };
  };
  const tables = [
    ...(test.given ?? []).map(({ input = MAIN, fields }, at) =>
      // What a source has read and not converted has the fields of its rejected rows.
      input === UNCONVERTED
        ? table(["given", at], fields, "output", REJECTED)
        : table(["given", at], fields, "input", input),
    ),
    ...Object.entries(test.expect).map(([port, { fields }]) => table(["expect", port], fields, "output", port)),
  ];
  for (const rename of renames) {
    if (!("port" in rename)) follow(rename.of === "steps" ? [step] : parameters, rename.names);
    else if (rename.step === step.name)
      for (const { of, port, named } of tables)
        if (of === rename.of && port === rename.port) follow(named, rename.names);
  }
  return [step, ...parameters, ...tables.flatMap(({ named }) => named)];
}

/** The text of a test file with new names for its steps, fields and parameters. Every other byte stays. */
export function renamedTests(file: string, renames: Rename[]): string {
  const source = readFileSync(file, "utf8");
  const document = parseDocument(source);
  const changed = readTests(file)
    .tests.flatMap((test, at) => renamedIn(test, (path) => document.getIn(["tests", at, ...path], true), renames))
    .filter(({ node, name: text }) => isScalar(node) && String(node) !== text)
    .map(({ node, name: text }) => ({ node: node as Scalar, text }));
  return changed.length > 0 ? withScalars(source, changed) : source;
}

/** Has the tests beside a flow follow what was renamed in it. */
export async function renameInTests(flowFile: string, renames: Rename[]): Promise<void> {
  const folder = dirname(flowFile);
  for (const name of readdirSync(folder).filter((each) => each.endsWith(TEST_SUFFIX))) {
    const file = join(folder, name);
    const source = readFileSync(file, "utf8");
    if (file !== testFileOf(flowFile) && !source.includes(basename(flowFile))) continue;
    if (readTests(file).flowFile !== flowFile) continue;
    const renamed = renamedTests(file, renames);
    if (renamed !== source) await saveFile(file, renamed);
  }
}
