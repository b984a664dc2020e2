import { MAIN } from "../../../../shared/flow.ts";
import { SettingError } from "../../../base/errors.ts";
import { Checker, planChecks } from "../../../compute/checks/checker.ts";
import {
  asShown,
  checksCaption,
  demandSettings,
  kindSetting,
  ofField,
  ofKey,
  ofTwoSources,
  onlyFor,
} from "../../../compute/checks/settings.ts";
import { PAUSE } from "../../../compute/rows/batches.ts";
import { newStore, resourcesOf } from "../../../compute/rows/resources.ts";
import { executionOf } from "../../../runtime/transformations/execution.ts";
import { setting } from "../../../sdk/settings.ts";
import type { ExampleTable } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;
const { level, ...demands } = demandSettings;

const check = setting.object({
  check: kindSetting,
  field: setting.field("Field", ofField).optional(),
  level,
  other: setting
    .text("Against the input", {
      ...ofTwoSources,
      verbatim: true,
      description: "Any name: it adds an input for a hop.",
    })
    .optional(),
  otherField: setting
    .field("Its field", { ...ofTwoSources, portIn: "other", placeholder: "Same name", sameAs: "field" })
    .optional(),
  ...demands,
  with: setting
    .list("Further fields of the key", setting.field(), {
      advanced,
      ...ofKey,
      description: "For a key that is made of several fields.",
    })
    .default([]),
  otherWith: setting
    .list("Those of the other input", setting.text("Field").min(1), {
      advanced,
      placeholder: "Same names",
      ...onlyFor("relationship"),
    })
    .default([]),
});

const orders: ExampleTable = {
  fields: { id: "integer", customer: "text", status: "text", amount: "decimal" },
  rows: [
    [1, "C1", "open", "0.1"],
    [2, "C2", "paid", "0.2"],
    [3, null, "paid", "40"],
  ],
};

export default defineStep({
  label: "Checks",
  icon: "list-checks",
  help: "Tests the rows as a whole, and warns or fails the run before any of them goes on. It changes and removes no row; to take bad rows out, use Validate.",
  keywords: ["data quality", "test", "assert", "expectations", "reconcile", "freshness", "unique", "not null"],
  settings: setting.object({
    checks: setting.list("Checks", check, { description: "What must hold for the rows." }).min(1),
    holdRows: setting
      .flag("Hold rows until the checks have passed", {
        advanced,
        description:
          "Without this, rows go on at once. A failed check still undoes the run, but not what a later step has sent or has committed by its commit size.",
      })
      .default(true),
  }),
  inputs: ({ checks }) =>
    [...new Set([MAIN, ...asShown(check, checks).flatMap(({ other }) => other || [])])].map((name) => ({ name })),
  caption: ({ checks }) => checksCaption(checks),

  plan({ holdRows, ...given }, context) {
    const checks = asShown(check, given.checks);
    const taken = checks.findIndex(({ other }) => other === MAIN);
    if (taken >= 0)
      throw new SettingError(["checks", taken, "other"], `The name "${MAIN}" is taken by the rows to check`);
    const planned = planChecks(checks, context);
    const { name, input: fields } = context;
    // A sample says nothing of counts, totals and relationships.
    if (context.preview) return { kind: "stateless", fields, open: () => ({ process: (batch) => batch }) };
    const holds = holdRows && checks.some((each) => each.level === "fail");
    return {
      kind: holds ? "gathering" : "ordered",
      fields,
      wantsAllRows: true,
      open(run) {
        const { options } = executionOf(run);
        const resources = resourcesOf(run, context);
        const checker = new Checker(planned, resources, (rows) => options.failedRows?.(name, rows, fields, "flagged"));
        const held = newStore(resources);
        return {
          gather: (batch, port) => checker.gather(batch, port),
          *process(batch) {
            for (const _ of checker.add(batch)) yield PAUSE;
            if (holds) held.push(batch);
            else yield batch;
          },
          *finish() {
            for (const _ of checker.finish()) yield PAUSE;
            checker.judge(run.log, (findings) => options.checked?.(name, findings));
            for (let batch = held.shift(); batch; batch = held.shift()) yield batch;
          },
        };
      },
    };
  },

  examples: [
    {
      title: "Keys, values and a warning",
      settings: {
        checks: [
          { check: "unique", field: "id", level: "warn" },
          { check: "not-null", field: "customer", tolerance: "50%", level: "warn" },
          { check: "accepted", field: "status", values: ["open", "paid"] },
          { check: "range", field: "amount", min: "0", max: "10", level: "warn" },
        ],
      },
      input: orders,
      output: orders,
    },
    {
      title: "Against two other sources",
      settings: {
        checks: [
          { check: "relationship", field: "customer", other: "customers", otherField: "code", level: "warn" },
          { check: "total", field: "amount", other: "ledger", tolerance: "0.01", level: "warn" },
        ],
      },
      input: orders,
      sideInputs: {
        customers: { fields: { code: "text" }, rows: [["C1"], ["C2"]] },
        ledger: { fields: { amount: "decimal" }, rows: [["40.3"]] },
      },
      output: orders,
    },
  ],
});
