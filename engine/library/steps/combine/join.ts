import type { z } from "zod";
import { withUniqueNames } from "../../../../shared/fields.ts";
import { MAIN } from "../../../../shared/flow.ts";
import type { Batch } from "../../../data/batch.ts";
import { asNumbers, asText } from "../../../data/column.ts";
import { SettingError } from "../../../base/errors.ts";
import { compileCondition } from "../../../compute/expression/compile.ts";
import { joinAdvice } from "../../../compute/rows/join-advice.ts";
import type { SharedTable } from "../../../compute/rows/join-table.ts";
import { Joiner, suitsThreads } from "../../../compute/rows/joiner.ts";
import { ignoreCaseSetting } from "../../../compute/rows/key-fields.ts";
import type { KeySide } from "../../../compute/rows/match-keys.ts";
import { matchSettings, planKeyers } from "../../../compute/rows/match-keys.ts";
import { flatMapBatches, mapBatches, withoutLast } from "../../../compute/rows/batches.ts";
import { resourcesOf } from "../../../compute/rows/resources.ts";
import { Sorter } from "../../../compute/rows/sorter.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";
import { counted } from "../../../../shared/run-words.ts";

const RIGHT = "right";
const kinds = {
  inner: "Only matches (inner)",
  left: "All main rows (left)",
  right: "All right rows (right)",
  full: "All rows of both (full)",
  cross: "Every pair (cross)",
};
const keyed = { kind: ["inner", "left", "right", "full"] };

const settings = setting.object({
  kind: setting.choice("Keep", kinds).default("inner"),
  keys: setting
    .list(
      "Match",
      setting.object({
        field: setting.field(),
        right: setting.field("Right field", { port: RIGHT }),
        ignoreCase: ignoreCaseSetting,
      }),
      { when: keyed, description: "The pairs of a main field and a right field that must be equal." },
    )
    .default([]),
  condition: setting
    .expression("Only where", {
      placeholder: "Always",
      allPorts: true,
      description: "Sees the fields of a pair of rows, by the names that they come out with.",
    })
    .optional(),
  order: setting
    .choice("Order", { input: "As the main rows arrive", key: "By key" }, { advanced: true, when: keyed })
    .default("input"),
  ...matchSettings,
  more: setting
    .list(
      "More right inputs",
      setting.object({
        keys: setting
          .list("Key fields", setting.text("Field"), {
            description: "This input's fields, in the order of the pairs under Match.",
          })
          .default([]),
      }),
      {
        advanced: true,
        description: "Each is joined in the same way, on the same key. They are named right 2, right 3…",
      },
    )
    .default([]),
});

type Settings = z.output<typeof settings>;

const rightPorts = ({ more }: Settings) => [RIGHT, ...more.map((_, index) => `${RIGHT} ${index + 2}`)];

function keySides(given: Settings): KeySide[] {
  const isCross = given.kind === "cross";
  const keys = isCross ? [] : given.keys;
  if (!isCross && keys.length === 0 && !given.condition) {
    throw new SettingError("keys", "Choose the fields to match, or keep every pair");
  }
  const own = (key: "field" | "right"): KeySide["keys"] => keys.map((each, index) => [each[key], ["keys", index, key]]);
  const more = given.more.map(({ keys: names }, input): KeySide["keys"] => {
    const path = ["more", input, "keys"];
    if (!isCross && names.length !== keys.length)
      throw new SettingError(path, `It needs ${counted(keys.length, "key field")}`);
    return keys.map((_, index) => [names[index], [...path, index]]);
  });
  const ports = [MAIN, ...rightPorts(given)];
  return [own("field"), own("right"), ...more].map((each, index) => ({ port: ports[index], keys: each }));
}

const orders: ExampleTable = {
  fields: { item: "text", customer: "integer" },
  rows: [
    ["tea", 1],
    ["jam", 3],
  ],
};
const customers: ExampleTable = {
  fields: { id: "integer", name: "text" },
  rows: [
    [2, "Bo"],
    [1, "Ana"],
  ],
};

export default defineStep({
  label: "Join",
  icon: "merge",
  help: "Pairs each main row with the right rows that have the same key. Neither input need be sorted. Make the smaller one the right input.",
  keywords: ["merge join", "multiway merge join", "join rows", "cartesian product", "outer join"],
  settings,
  inputs: (given) => [MAIN, ...rightPorts(given)].map((name) => ({ name })),
  caption: ({ kind, keys }) =>
    kind === "cross" ? "every pair" : `${kind}: ${keys.map(({ field }) => field).join(", ")}`,
  advise(given, context, rows) {
    const advice = given.kind === "cross" ? undefined : joinAdvice(given, context, rows);
    if (given.condition) advice?.notes.push({ text: "The counts go by the keys alone, not by Only where." });
    if (given.more.length > 0) advice?.notes.push({ text: "Only the first right input is counted." });
    return advice;
  },
  plan(given, context) {
    const { kind } = given;
    const ports = rightPorts(given);
    const ignoreCase = given.keys.map((key) => key.ignoreCase || undefined);
    const [mainKeys, ...rightKeys] = planKeyers(keySides(given), { ...given, ignoreCase }, context);
    const sides = [context.input, ...ports.map((port) => context.inputs[port] ?? [])];
    const fields = withUniqueNames(sides.flat());
    const condition =
      given.condition === undefined ? undefined : compileCondition(given.condition, fields, context, ["condition"]);
    return {
      kind: "ordered",
      mayShare: given.order === "input",
      rows: "expands",
      independentRows: kind !== "right" && kind !== "full",
      whyNoResume: given.order === "key" ? "sorts its rows by their keys" : undefined,
      fields,
      rejectedFields: condition && fields,
      lacksRetry: true,
      prepare: (batch) => mainKeys(batch),
      open(run) {
        const resources = resourcesOf(run, context);
        let anyFailed = false;
        /** A pair whose condition fails counts as a match, and is rejected where it comes out. */
        function holds(pairs: Batch) {
          const failed: number[] = [];
          const { values } = asNumbers(condition!.evaluate(withoutLast(pairs, 2), (row) => void failed.push(row)));
          const kept = failed.length > 0 ? values.slice() : values;
          for (const row of failed) kept[row] = 1;
          anyFailed ||= failed.length > 0;
          return kept;
        }
        const joiners = ports.map(
          (_, index) =>
            new Joiner(resources, {
              left: sides.slice(0, index + 1).flat(),
              right: sides[index + 1],
              keepsLeft: kind === "left" || kind === "full",
              keepsRight: kind === "right" || kind === "full",
              condition: condition && index === ports.length - 1 ? holds : undefined,
            }),
        );
        const joinFrom = (first: number, batches: Iterable<Batch>) =>
          joiners.slice(first).reduce((rows, joiner) => flatMapBatches(rows, (batch) => joiner.join(batch)), batches);
        function answer(joined: Batch): Batch {
          const batch = withoutLast(joined, 2).detached();
          if (anyFailed) condition!.evaluate(batch, run.rejecter(batch));
          return batch;
        }
        const sorter = given.order === "key" && new Sorter(resources);
        const give = (batches: Iterable<Batch>) =>
          mapBatches(
            batches,
            sorter ? (batch) => sorter.add(batch, asText(batch.column(fields.length)).slices) : answer,
          );
        return {
          gather(batch, port) {
            const index = ports.indexOf(port);
            joiners[index].gather(batch.append(rightKeys[index](batch)));
          },
          share: () => (suitsThreads(joiners, resources) ? joiners.map((joiner) => joiner.share()) : undefined),
          adopt: (tables: SharedTable[]) => joiners.forEach((joiner, index) => joiner.adopt(tables[index])),
          process: (batch, _reject, keys) => give(joinFrom(0, [batch.append(keys)])),
          *finish() {
            for (const [index, joiner] of joiners.entries()) yield* give(joinFrom(index + 1, joiner.finish()));
            if (sorter) yield* mapBatches(sorter.batches(), answer);
          },
        };
      },
    };
  },
  examples: [
    {
      title: "All orders and all customers",
      settings: { kind: "full", keys: [{ field: "customer", right: "id" }] },
      input: orders,
      sideInputs: { right: customers },
      output: {
        fields: { ...orders.fields, ...customers.fields },
        rows: [
          ["tea", 1, 1, "Ana"],
          ["jam", 3, null, null],
          [null, null, 2, "Bo"],
        ],
      },
    },
    {
      title: "Pairs that meet a condition",
      settings: { kind: "cross", condition: "customer > id" },
      input: orders,
      sideInputs: { right: customers },
      output: {
        fields: { ...orders.fields, ...customers.fields },
        rows: [
          ["jam", 3, 2, "Bo"],
          ["jam", 3, 1, "Ana"],
        ],
      },
    },
  ],
});
