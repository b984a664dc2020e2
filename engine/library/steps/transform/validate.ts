import type { z } from "zod";
import { MAIN } from "../../../../shared/flow.ts";
import type { Batch } from "../../../data/batch.ts";
import { rowRange } from "../../../data/batch.ts";
import { valuesOf } from "../../../data/column.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import { failingWith } from "../../../compute/checks/planned-check.ts";
import { partByCondition, partRows } from "../../../compute/expression/branches.ts";
import { convert } from "../../../compute/expression/coerce.ts";
import { keyOf, nullsOf, withFlowNulls } from "../../../compute/expression/comparing.ts";
import { compileCondition, fieldTerm } from "../../../compute/expression/compile.ts";
import { firstFailures } from "../../../compute/expression/term.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, Runner } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

const rule = setting.object({
  field: setting.field(),
  required: setting.flag("Required", { description: "A row in which the field is null fails." }).default(false),
  condition: setting.expression("Must hold", { placeholder: "age between 0 and 120" }).optional(),
  message: setting.text("Message", { advanced, placeholder: "The field, its value and the rule" }).optional(),
  code: setting
    .text("Code", { advanced, description: "Your own error code for a row that breaks this rule." })
    .optional(),
  listedIn: setting
    .text("Must be listed in the input", {
      advanced,
      verbatim: true,
      description: "Any name: it adds an input for a hop.",
    })
    .optional(),
  listedAs: setting.text("In its field", { advanced, placeholder: "The same name", sameAs: "field" }).optional(),
});

type Rule = z.output<typeof rule>;

/** Gives a new checker for each time that the step is opened, as one remembers the values of its list. */
function planRule(
  { field, required, condition, message, code, listedIn, listedAs = field }: Rule,
  index: number,
  context: PlanContext,
) {
  const value = withFlowNulls(fieldTerm(field, context, ["rules", index, "field"]), context);
  const failRows = failingWith([value], context);
  const test = condition && compileCondition(condition, context.input, context, ["rules", index, "condition"]);
  if (listedIn === MAIN)
    throw new SettingError(["rules", index, "listedIn"], `The name "${MAIN}" is taken by the rows to check`);
  const listed =
    listedIn &&
    convert(fieldTerm(listedAs, context, ["rules", index, "listedAs"], listedIn), { type: value.type }, context);

  return () => {
    const allowed = new Set<unknown>();
    const gather = (batch: Batch, port: string) => {
      // A listed value that the field's type cannot hold equals none of its values.
      if (listed && port === listedIn)
        for (const each of valuesOf(listed.evaluate(batch, () => {}))) allowed.add(keyOf(each));
    };
    function check(batch: Batch, reject: Reject) {
      const column = value.evaluate(batch, reject);
      const fail = (rows: Int32Array, reason: string, usualCode: string) =>
        failRows(batch, rows, reject, { reason, code: code ?? usualCode, message });
      const [nulls, present] = partRows(rowRange(0, batch.length), nullsOf(column));
      if (required) fail(nulls, "is missing", "MISSING");
      if (test) fail(partByCondition(test, batch, present, reject)[1], `breaks the rule ${condition}`, "INVALID");
      if (listed)
        fail(
          present.filter((row) => !allowed.has(keyOf(column.get(row)))),
          `is not in ${listedIn}`,
          "NOT_LISTED",
        );
    }
    return { gather, check };
  };
}

const fields = { age: "integer", zip: "text" } as const;

export default defineStep({
  label: "Validate",
  icon: "shield-check",
  help: "Rejects the rows that break a rule, and says which. A null value breaks a rule only if it is required.",
  keywords: ["data validator", "check", "quality", "assert", "constraint"],
  settings: setting.object({
    rules: setting.list("Rules", rule, { description: "A row goes on only if it keeps all of them." }).default([]),
    report: setting
      .choice(
        "A row that breaks several",
        {
          all: "Is rejected once, with every reason",
          first: "Is rejected for the first",
          each: "Goes down the error hop once for each",
        },
        { advanced },
      )
      .default("all"),
  }),
  inputs: ({ rules }) =>
    [...new Set([MAIN, ...rules.flatMap(({ listedIn }) => listedIn || [])])].map((name) => ({ name })),
  caption: ({ rules }) => [...new Set(rules.map(({ field }) => field))].join(", "),

  plan({ rules, report }, context) {
    const planned = rules.map((each, index) => planRule(each, index, context));
    function open(): Runner {
      const checkers = planned.map((start) => start());
      return {
        gather: (batch, port) => checkers.forEach(({ gather }) => gather(batch, port)),
        process(batch, rejectAgain) {
          const reject = report === "first" ? firstFailures(rejectAgain) : rejectAgain;
          for (const { check } of checkers) check(batch, reject);
          return batch;
        },
      };
    }
    return { kind: "stateless", fields: context.input, rowPerFailure: report === "each", open };
  },

  examples: [
    {
      title: "A range and a pattern",
      settings: {
        rules: [
          { field: "age", required: true, condition: "age between 0 and 120" },
          { field: "zip", condition: String.raw`matches(zip, '\d{5}')`, message: "A zip code has five digits" },
        ],
      },
      input: {
        fields,
        rows: [
          [30, null],
          [121, "12345"],
          [null, "123"],
        ],
      },
      output: { fields, rows: [[30, null]] },
      rejected: ['age "121" breaks the rule age between 0 and 120', "age is missing; A zip code has five digits"],
    },
    {
      title: "Values that another step lists",
      settings: { rules: [{ field: "zip", listedIn: "zip codes", listedAs: "code" }] },
      input: {
        fields,
        rows: [
          [30, "12345"],
          [31, "99999"],
        ],
      },
      sideInputs: { "zip codes": { fields: { code: "text" }, rows: [["12345"]] } },
      output: { fields, rows: [[30, "12345"]] },
      rejected: ['zip "99999" is not in zip codes'],
    },
  ],
});
