// Mistyped masks and expressions, and damaged Kettle files, work or are refused in Samovar's own words.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Field } from "../../../shared/fields.ts";
import { messageOf, SettingError, ValueError } from "../../base/errors.ts";
import { functions } from "../../compute/expression/reference.ts";
import { valueConverter } from "../../data/convert.ts";
import { conventionsOf } from "../../data/masks/presets.ts";
import { timeOf } from "../../data/time.ts";
import { importRoot } from "../../kettle/importer/import-flow.ts";
import { noSurroundings } from "../../kettle/importer/surroundings.ts";
import { readXml } from "../../kettle/mapping/xml.ts";
import { formatFlow, parseFlow } from "../../storage/repositories/flow-file.ts";
import { evaluateRows } from "../expression.ts";
import { expectClear, fuzz } from "./fuzz.ts";
import { edgeNumbers, mutateText, mutateXml, pick } from "./mutations.ts";

const numberMasks = ["#,##0.00", "0.###E0", "¤ #,##0.00;(¤ #,##0.00)", "000'x'", "#.#%", " 0000;-0000"];
const dateMasks = [
  "yyyy-MM-dd HH:mm:ss.SSS",
  "EEE, d MMM yy h:mm a z",
  "yyyyMMdd'T'HHmmssXXX",
  "YYYY-ww-u G",
  "D/yyyy k",
];
const maskWords = [..."#0,.;E%‰¤'-\"\\`yMdHhmsSazZXEGwWFu".split(""), "''", "MMMM", "SSSSSSSSS"];
const times = [timeOf(2024, 2, 29, 23, 59), timeOf(1, 1, 1, 0, 0), timeOf(9999, 12, 31, 0, 0)];
const samples = {
  integer: [0, -1204, 9007199254740993n],
  float: [0.5, -1e300, 5e-324],
  decimal: ["1204.50", "-0.000000000000000000001", "12345678901234567890.5"],
  datetime: times,
  instant: times,
};

fuzz("masks", 400, () => ({
  make(random) {
    const type = pick(random, Object.keys(samples));
    const mask = pick(random, samples[type] === times ? dateMasks : numberMasks);
    const field = { name: "a", type, mask: random(4) ? mutateText(random, mask, maskWords) : mask } as Field;
    const conventions = conventionsOf({ zone: "Europe/Berlin", conversion: pick(random, ["plain", "kettle"]) });
    return { field, conventions, value: pick(random, samples[type]), damage: (text) => mutateText(random, text) };
  },
  check({ field, conventions, value, damage }) {
    const text: Field = { name: "a", type: "text" };
    try {
      const written = valueConverter(field, { ...field, ...text }, conventions)(value) as string;
      if (!field.mask.includes("\0")) expect(written).not.toMatch(/\0|undefined|NaN/);
      const read = valueConverter(text, field, conventions);
      for (const each of [written, damage(written)]) expect(read(each)).not.toBeNaN();
    } catch (error) {
      if (!(error instanceof ValueError) && !/^The mask "/.test(messageOf(error))) throw error;
    }
  },
}));

const table = {
  fields: { n: "integer", x: "float", d: "decimal", s: "text", day: "date", at: "datetime", ok: "boolean" },
  rows: [
    [7, 1.5, "12.50", "a b😀", "2024-02-29", "2024-03-31T02:30:00", true],
    ["-9223372036854775808", -1e308, "-0.000000000000000000001", "", "0001-01-01", "9999-12-31T23:59:59.999999", false],
    [null, null, null, null, null, null, null],
  ],
};
const operands = [...Object.keys(table.fields), ...edgeNumbers, "null", "''", "'('", "'day'", "'__proto__'"];
const expressionWords = [
  ..."()[],'\"+-*/%^<=".split(""),
  "||",
  " and ",
  " not ",
  " in ",
  "case when ",
  "${",
  ...operands,
];

fuzz("expressions", 600, () => {
  const examples: string[] = [...functions.values()].map(({ example }) => example[0]);
  return {
    make(random) {
      const example = pick(random, examples);
      if (random(3) === 0) return mutateText(random, example, expressionWords);
      const other = () => (random(4) ? pick(random, operands) : `(${pick(random, examples)})`);
      return example.replace(/'[^']*'|\b[\d.]+/g, (operand) => (random(2) ? operand : other()));
    },
    check(text) {
      for (const mixedTypes of [undefined, "convert"] as const) {
        try {
          for (const value of evaluateRows(text, table, { conventions: mixedTypes && { mixedTypes } }))
            expectClear(JSON.stringify(value));
        } catch (error) {
          if (!(error instanceof SettingError)) throw error;
          expectClear(error.message);
          if (!error.message.startsWith("The variable")) expect(error.range, error.message).toBeDefined();
        }
      }
    },
  };
});

fuzz("Kettle files", 60, () => {
  const folder = join(import.meta.dirname, "../../kettle/conformance/fixtures");
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.k(tr|jb)$/.test(name));
  const originals = names.toSorted().map((name) => readFileSync(join(folder, name), "utf8"));
  const words = ["Y", "N", "String", "Date", "(", "[", "\\", "'", "$[41]", "%%A%%", "Encrypted 2be", "toString"];
  return {
    make: (random) => (random(8) ? mutateXml : mutateText)(random, pick(random, originals), words),
    async check(text) {
      let imported;
      try {
        const root = readXml(Buffer.from(text), "a.ktr");
        imported = await importRoot(root, "a.ktr", { surroundings: noSurroundings });
      } catch (error) {
        return expectClear(messageOf(error), "a.ktr");
      }
      const { flow, report } = imported;
      for (const { reason } of [...report.unsupported, ...report.differences]) expectClear(reason);
      // What is imported can be saved and opened again.
      const saved = parseFlow(formatFlow(flow), `a.${flow.kind === "job" ? "job" : "transform"}.yaml`);
      expect(saved.flow.steps).toHaveLength(flow.steps.length);
    },
  };
});
