import type { Batch } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { sentAsCodes } from "./code-parameters.ts";
import { codeTexts, isCode } from "../../../data/codes.ts";
import { converter } from "../../../data/convert.ts";
import type { Reject } from "../../../data/value.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Awaitable, PlanContext } from "../../../sdk/step.ts";
import { readBytes } from "../../file-systems/file-systems.ts";
import { describeFile } from "../../files/list-files.ts";
import type { Dialect } from "../drivers/dialect.ts";
import type { Sql } from "../drivers/driver.ts";
import { parameterFields, parameterRows } from "./queries.ts";
import { cutAtParameters, splitScript, trimStatement } from "../drivers/sql-text.ts";

export interface ScriptSettings {
  connection: string;
  sql?: string;
  sqlField?: string;
  fieldNamesFile: boolean;
  parameters: string[];
  parametersAre: "values" | "quoted-text" | "sql";
  quoteNulls: boolean;
  singleStatement: boolean;
}

export const statementsOf = (script: string, { singleStatement }: ScriptSettings, { syntax }: Dialect): Sql[] =>
  (singleStatement ? [trimStatement(script, syntax)] : splitScript(script, syntax)).map((text) => ({ text }));

type RowScripts = (batch: Batch, reject: Reject) => (row: number) => Awaitable<Sql[]>;

function fromField(settings: ScriptSettings, name: string, context: PlanContext, dialect: Dialect): RowScripts {
  const index = context.field(name, "sqlField");
  if (context.input[index].type !== "text") throw new SettingError("sqlField", `"${name}" is not text`);
  return (batch) => async (row) => {
    const text = asText(batch.column(index)).strings[row];
    if (!text) return [];
    const file = settings.fieldNamesFile && (await describeFile(context.environment.path(text)));
    const script = file ? (await readBytes(file)).toString() : text;
    return statementsOf(script, settings, dialect);
  };
}

/** Every ? is replaced, in quotes too, before the script is cut into statements. */
function byPasting(settings: ScriptSettings, script: string, context: PlanContext, dialect: Dialect): RowScripts {
  const parts = settings.parameters.length > 0 ? script.split("?") : [script];
  const fields = parameterFields(settings.parameters, parts.length - 1, context);
  const spellers = fields.map((index) => {
    const field = context.input[index];
    return isCode(field) && !field.mask
      ? codeTexts
      : converter(field, { name: field.name, type: "text" }, context.conventions);
  });
  const quoted = fields.map(
    (index) => settings.parametersAre === "quoted-text" && context.input[index].type === "text",
  );
  return (batch, reject) => {
    const texts = fields.map((index, at) => asText(spellers[at](batch.column(index), reject)).strings);
    const pasted = (text: string | null, at: number) => {
      if (!quoted[at]) return text ?? "";
      return text === null && !settings.quoteNulls ? "NULL" : dialect.literal(text ?? "", "text");
    };
    return (row) => {
      const filled = texts.reduce((sql, column, at) => sql + pasted(column[row], at) + parts[at + 1], parts[0]);
      return statementsOf(filled, settings, dialect);
    };
  };
}

function byBinding(settings: ScriptSettings, script: string, context: PlanContext, dialect: Dialect): RowScripts {
  let total = 0;
  const statements = statementsOf(script, settings, dialect).map(({ text }) => ({
    text,
    start: total,
    end: (total += cutAtParameters(text, dialect.syntax).length - 1),
  }));
  const fields = parameterFields(settings.parameters, total, context);
  const codes = statements.flatMap(({ text, start, end }) =>
    sentAsCodes(
      cutAtParameters(text, dialect.syntax),
      fields.slice(start, end).map((index) => context.input[index]),
    ),
  );
  return (batch) => {
    const valuesOf = parameterRows(batch, fields, context, settings.connection, codes);
    return (row) => {
      const values = valuesOf(row);
      return statements.map(({ text, start, end }) => ({ text, parameters: values.slice(start, end) }));
    };
  };
}

/** The statements to run for each row of a batch. */
export function planRowScripts(settings: ScriptSettings, context: PlanContext, dialect: Dialect): RowScripts {
  const { sql = "", sqlField, parametersAre } = settings;
  if (sqlField) return fromField(settings, sqlField, context, dialect);
  return (parametersAre === "values" ? byBinding : byPasting)(settings, sql, context, dialect);
}
