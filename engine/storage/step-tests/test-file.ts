import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { z } from "zod";
import { fieldTypes } from "../../../shared/fields.ts";
import { flowSuffix } from "../../../shared/flow.ts";
import { saveFile } from "../../connectors/files/write-whole.ts";
import { formatYaml, parseYaml, readStoredYaml } from "../repositories/yaml.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { counted } from "../../../shared/run-words.ts";

export const TEST_SUFFIX = ".test.yaml";

/** The input of a source that stands for what it has read and not yet converted, as in its rejected rows. */
export const UNCONVERTED = "unconverted";

const texts = z.record(z.string(), z.string());
const table = {
  fields: z.array(z.looseObject({ name: z.string(), type: z.enum(fieldTypes) })),
  rows: z.array(z.array(z.union([z.string(), z.number(), z.boolean(), z.null()]))).default([]),
};

const stepTest = z.strictObject({
  name: z.string().min(1),
  step: z.string().min(1),
  parameters: texts.optional(),
  variables: texts.optional(),
  arguments: z.array(z.string()).optional(),
  environment: z.string().optional(),
  firstRows: z.int().min(1).optional(),
  anyOrder: z.boolean().optional(),
  /** One for each hop into the step. */
  given: z.array(z.strictObject({ input: z.string().optional(), ...table })).optional(),
  /** By output. */
  expect: z.record(z.string(), z.strictObject(table)),
});

const testFileSchema = z.strictObject({
  samovar: z.int().min(1),
  flow: z.string().optional(),
  tests: z.array(stepTest).min(1),
});

const testFormat = new StoredFormat<z.output<typeof testFileSchema>>([]);

export type StepTest = z.output<typeof stepTest>;

export const testFileOf = (flowFile: string) => flowFile.replace(/(\.transform\.ya?ml|\.\w+)$/i, TEST_SUFFIX);

function parseTests(text: string, name: string) {
  const file = parseYaml(text, name);
  const parsed = readStoredYaml(file, testFileSchema, testFormat, (written) => written);
  parsed.tests.forEach(({ given = [], expect }, index) => {
    const tables = [
      ...given.map((each, at) => [["given", at], each] as const),
      ...Object.entries(expect).map(([output, each]) => [["expect", output], each] as const),
    ];
    for (const [path, { fields, rows }] of tables) {
      const odd = rows.findIndex((row) => row.length !== fields.length);
      if (odd >= 0)
        file.refuse(
          ["tests", index, ...path, "rows", odd],
          `This row has ${counted(rows[odd].length, "value")} for ${counted(fields.length, "field")}`,
        );
    }
  });
  return parsed;
}

/** The tests of a file, and their flow: unless it names one, the transformation of the same name beside it. */
export function readTests(
  file: string,
  text = new TextDecoder().decode(readFileSync(file)),
): { flowFile: string; tests: StepTest[] } {
  const { flow, tests } = parseTests(text, basename(file));
  if (flow !== undefined) return { flowFile: resolve(dirname(file), flow), tests };
  const stem = file.replace(/(\.test)?\.ya?ml$/i, "");
  const beside = [flowSuffix.transformation, ".ktr", ".hpl", ".xml"].map((ending) => stem + ending);
  return { flowFile: beside.find((each) => existsSync(each)) ?? beside[0], tests };
}

/** Adds a test at the end of a file, so that its comments stay. Gives the name, which is numbered if it was taken. */
export async function addTest(file: string, test: StepTest): Promise<string> {
  const earlier = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : undefined;
  const known = earlier === undefined ? undefined : parseTests(earlier, basename(file));
  const taken = new Set(known?.tests.map(({ name }) => name));
  let { name } = test;
  for (let count = 2; taken.has(name); count++) name = `${test.name} ${count}`;
  const whole = formatYaml({ samovar: testFormat.version, tests: [{ ...test, name }] });
  const text = earlier === undefined ? whole : `${earlier.replace(/\n?$/, "\n")}${whole.split(/^tests:\n/m)[1]}`;
  try {
    parseTests(text, basename(file));
  } catch (error) {
    throw new Error(`${basename(file)} must end with its list of tests, indented by two spaces`, { cause: error });
  }
  await saveFile(file, text);
  return name;
}
