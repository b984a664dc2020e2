import { reachable } from "../../../../shared/graph.ts";
import type { StepMetrics } from "../../../../shared/run.ts";
import { Batch, originRange } from "../../../data/batch.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";
import { executionOf } from "../../../runtime/transformations/execution.ts";

const values = {
  name: "Its name",
  type: "Its type",
  read: "Rows read",
  written: "Rows written",
  rejected: "Rows rejected",
  input: "Rows in from outside",
  output: "Rows out to outside",
  updated: "Rows updated",
  errors: "Errors",
  milliseconds: "Milliseconds",
};

type Figure = keyof typeof values;

function figureOf(value: Exclude<Figure, "name" | "type">, copies: StepMetrics[]): number {
  if (value !== "milliseconds") return copies.reduce((sum, metrics) => sum + metrics[value], 0);
  return Math.round(Math.max(...copies.map(({ busy, blocked, waiting }) => busy + blocked + waiting)));
}

export default defineStep({
  label: "Step metrics",
  icon: "gauge",
  help: "Waits for other steps to finish, and gives a row of counts for each, with its copies added up.",
  keywords: ["output steps metrics", "audit", "row counts"],
  settings: setting.object({
    steps: setting
      .list(
        "Steps",
        setting.object({
          step: setting.step(),
          required: setting
            .flag("Fail if it does not run", {
              advanced: true,
              description: "Otherwise a step that is missing or disabled is no error.",
            })
            .default(true),
        }),
        { description: "Those to wait for. Each gives one row." },
      )
      .min(1),
    fields: setting
      .list("Fields", setting.object({ name: setting.newField(), value: setting.choice("Value", values) }), {
        description: "The counts and other facts to give about each step.",
      })
      .default((["name", "read", "written", "rejected"] as const).map((value) => ({ name: value, value }))),
  }),
  inputs: [],
  caption: ({ steps }) => steps.map(({ step }) => step).join(", "),
  plan(given, context) {
    const fields = given.fields.map(({ name, value }) => ({
      name,
      type: value === "name" || value === "type" ? ("text" as const) : ("integer" as const),
    }));
    return {
      kind: "source",
      fields,
      open: (run) => ({
        async read() {
          const { tasks, scheduler } = executionOf(run);
          const links = [...tasks.values()].flatMap(({ name, planned }) => [
            ...planned.outgoing,
            ...(planned.step.waitFor ?? []).map((from) => ({ from, to: name })),
          ]);
          const later = reachable(links, context.name, "downstream").add(context.name);
          const rows = [];
          for (const { step, required } of given.steps) {
            const task = tasks.get(step);
            if (later.has(step)) throw new Error(`"${step}" cannot finish before this step does`);
            if (!task && required && !context.preview) throw new Error(`There is no step "${step}" that runs`);
            if (!task) continue;
            await scheduler.until(() => task.state === "finished", task.watchers);
            const named = task.planned.step;
            rows.push(
              given.fields.map(({ value }) =>
                value === "name" || value === "type" ? named[value] : figureOf(value, task.metrics()),
              ),
            );
          }
          return Batch.fromRows(fields, rows, originRange(run.source() + 1, rows.length));
        },
      }),
    };
  },
  examples: [
    {
      title: "A step that need not run gives no row",
      settings: { steps: [{ step: "Load", required: false }] },
      output: { fields: { name: "text", read: "integer", written: "integer", rejected: "integer" }, rows: [] },
    },
  ],
});
