import type { Block } from "../../../shared/api/manual.ts";
import type { EntryExample } from "../../sdk/entry.ts";
import { formatYaml } from "../../storage/repositories/yaml.ts";
import type { Example, ExampleTable } from "../../sdk/step.ts";
import { code, literal } from "./settings-table.ts";

const MOST_ROWS = 12;

const cellOf = (value: unknown) => (value === null ? "null" : literal(value));

function rowsBlocks(prose: string, table: ExampleTable | undefined): Block[] {
  const heads = Object.keys(table?.fields ?? {});
  if (!table || heads.length === 0) return [];
  const cut = table.rows.length > MOST_ROWS ? ` (the first ${MOST_ROWS} of ${table.rows.length})` : "";
  if (table.rows.length === 0) return [{ prose: `${prose}: none.` }];
  return [
    { prose: `${prose}${cut}:` },
    { heads: heads.map(code), rows: table.rows.slice(0, MOST_ROWS).map((row) => row.map(cellOf)) },
  ];
}

const filesBlocks = (verb: string, files: Example["files"] = {}) =>
  Object.entries(files).flatMap(([name, content]): Block[] =>
    typeof content === "string" && content.trim() !== ""
      ? [{ prose: `${verb} ${code(name)}:` }, { text: content }]
      : [],
  );

/** As the step stands in a flow's file, less the list around it. */
const written = (type: string, settings: object) =>
  formatYaml({ steps: [{ type, ...settings }] })
    .replace(/^steps:\n/, "")
    .replaceAll(/^ {2}[ -] /gm, "");

const sentences = <Value>(values: Record<string, Value> = {}, say: (name: string, value: string) => string) =>
  Object.entries(values).map(([name, value]) => ({ prose: say(code(name), literal(value)) }));

const outcomes = { no: "The answer is no.", failure: "The entry fails." };

export function exampleBlocks(type: string, example: Example<object> | EntryExample<object>): Block[] {
  const { title, settings, files, sql, input, writes, queries } = example;
  const step: Partial<Example<object>> = "output" in example ? example : {};
  const entry: Partial<EntryExample<object>> = "output" in example ? {} : example;
  return [
    { heading: `Example: ${title}` },
    { text: written(type, settings), language: "yaml" },
    ...sentences(entry.variables, (name, value) => `Given that ${name} is ${value}.`),
    ...filesBlocks("Given", files),
    ...(sql ? [{ prose: "Given the database:" }, { text: sql, language: "sql" }] : []),
    ...rowsBlocks("Rows in", input),
    ...Object.entries(step.sideInputs ?? {}).flatMap(([port, table]) => rowsBlocks(`Rows in at ${code(port)}`, table)),
    ...rowsBlocks("Rows out", step.output),
    ...sentences(step.otherOutputs, (port, rows) => `Rows out at ${port}: ${rows}`),
    ...(step.rejected ?? []).map((reason) => ({ prose: `Rejected: ${code(reason)}` })),
    ...("output" in example ? [] : [{ prose: entry.outcome ? outcomes[entry.outcome] : "The entry succeeds." }]),
    ...sentences(entry.sets, (name, value) => `It sets ${name} to ${value}.`),
    ...(entry.rows ? [{ prose: `Result rows: ${literal(entry.rows)}` }] : []),
    ...filesBlocks("Writes", writes),
    ...sentences(queries, (query, rows) => `Then ${query} gives ${rows}.`),
  ];
}
