import type { z } from "zod";
import { findField } from "../../../shared/fields.ts";
import { levelLabels } from "../../../shared/run-words.ts";
import { flowCaption, parametersSetting, passParametersSetting } from "../../runtime/nesting/child-settings.ts";
import type { Results } from "../../sdk/environment/environment.ts";
import { MOST_ARGUMENTS } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";
import type { ChildFlow, ChildResult, EntryContext, EntryDefinition } from "../../sdk/entry.ts";
import { hasRows, refuseUnlike, rowTexts, shapeOf } from "../../sdk/result-rows.ts";
import { byName } from "../../../shared/names.ts";

const eachRow = { when: { forEachRow: [true] } };

const settings = setting.object({
  file: setting.flow(),
  parameters: parametersSetting(
    setting.text("Or result field", {
      description: "Its value in the result row: the first, unless it runs for each.",
    }),
  ),
  forEachRow: setting
    .flag("Run for each result row", {
      description: "Each run sees its own row only. The first that fails ends the entry.",
    })
    .default(false),
  atOnce: setting
    .count("Runs at a time", {
      minimum: 1,
      ...eachRow,
      description: "How many of the runs for the result rows may go on together.",
    })
    .default(1),
  sameWorker: setting
    .flag("Keep the runs on this worker", {
      advanced: true,
      ...eachRow,
      description: "In a cluster, runs that go on together are otherwise spread, and may not see this machine's files.",
    })
    .default(false),
  passParameters: passParametersSetting,
  arguments: setting
    .list("Arguments", setting.text("Value"), { advanced: true, description: "With none, this job's own." })
    .max(MOST_ARGUMENTS)
    .default([]),
  argumentsFromRow: setting
    .flag("Take the arguments from the result row", {
      advanced: true,
      description: "The row's values, in their order, take the place of the listed arguments.",
    })
    .default(false),
  clearRows: setting
    .flag("Start with no result rows", {
      advanced: true,
      description: "Otherwise the flow is given the rows that earlier entries left.",
    })
    .default(false),
  clearFiles: setting
    .flag("Start with no result files", {
      advanced: true,
      description: "Otherwise the flow is given the files that earlier entries left.",
    })
    .default(false),
  logLevel: setting.choice("Log level", levelLabels, { advanced: true, placeholder: "As this job" }).optional(),
  logFile: setting.outputFile("Also log to", { advanced: true }).optional(),
});

type Settings = z.output<typeof settings>;

/** The run for one result row, or for all of them. */
function childFor(given: Settings, results: Results, { environment }: EntryContext): ChildFlow {
  const usesRow = given.argumentsFromRow || given.parameters.some(({ field }) => field);
  const [row] = usesRow ? rowTexts(results, environment.conventions) : [];
  const parameters = given.parameters.flatMap(({ name, value, field }) => {
    if (!field || !row) return value ? [[name, value]] : [];
    const index = findField(results.fields, field);
    if (index < 0)
      throw new Error(
        `The result rows have no field "${field}" (they have: ${results.fields.map((each) => each.name).join(", ")})`,
      );
    return [[name, row[index]]];
  });
  const fromRow = given.argumentsFromRow ? row?.slice(0, MOST_ARGUMENTS) : undefined;
  const listed = given.arguments.length > 0 ? given.arguments : undefined;
  return { ...given, atOnce: 1, parameters: Object.fromEntries(parameters), arguments: fromRow ?? listed, results };
}

async function runForEachRow(given: Settings, results: Results, context: EntryContext): Promise<ChildResult> {
  refuseUnlike(results);
  const rows = results.batches.flatMap((batch) =>
    Array.from({ length: batch.length }, (_, row) => batch.slice(row, row + 1)),
  );
  const atOnce = Math.min(given.atOnce, rows.length);
  const ends: ChildResult[] = [];
  const errors: unknown[] = [];
  let next = 0;
  let saidNo = false;
  async function work(): Promise<void> {
    while (next < rows.length && errors.length === 0 && !saidNo) {
      const index = next++;
      try {
        ends[index] = await context.runFlow({
          ...childFor(given, { ...results, batches: [rows[index]] }, context),
          index,
          atOnce,
        });
        saidNo ||= !ends[index].success;
      } catch (error) {
        errors.push(error);
      }
    }
  }
  await Promise.all(Array.from({ length: atOnce }, work));
  if (errors.length > 0) throw errors[0];

  const made = ends.map((end) => end.results).filter(({ batches }, index) => batches[0] !== rows[index]);
  const figures = byName<number>();
  for (const [name, count] of ends.flatMap((end) => Object.entries(end.figures)))
    figures[name] = (figures[name] ?? 0) + count;
  const files = [...new Set([results, ...ends.map((end) => end.results)].flatMap((each) => each.files))];
  const filled = made.filter(hasRows);
  if (new Set(filled.map(shapeOf)).size > 1) throw new Error("Its runs left result rows with different fields");
  const fields = filled[0]?.fields ?? [];
  return {
    success: !saidNo,
    figures,
    results:
      made.length > 0 ? { fields, batches: made.flatMap(({ batches }) => batches), files } : { ...results, files },
  };
}

/** What the Transformation and Job entries have in common, which is all but their names. */
export const childEntry = {
  settings,
  setsVariables: true,
  caption: ({ file, forEachRow }) => `${flowCaption(file)}${forEachRow ? " · for each row" : ""}`,
  async run(given, context) {
    const results = { ...context.results, ...(given.clearFiles && { files: [] }) };
    const whole = () =>
      context.runFlow({
        ...childFor(given, results, context),
        ...(given.clearRows && { results: { ...results, fields: [], batches: [] } }),
      });
    const end = await (given.forEachRow ? runForEachRow(given, results, context) : whole());
    Object.assign(context.results, end.results);
    Object.assign(context.figures, end.figures);
    return end.success;
  },
} satisfies Partial<EntryDefinition<typeof settings>>;
