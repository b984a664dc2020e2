import { basename, relative } from "node:path";
import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { findField, isTemporal } from "../../../../shared/fields.ts";
import { variablesIn } from "../../../../shared/variables.ts";
import { SettingError } from "../../../base/errors.ts";
import type { Position, PositionPlan, SourceIdentity } from "../../../sdk/position.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext, StepRun } from "../../../sdk/step.ts";
import { dialectOf } from "../connections/connect.ts";
import { resolveConnection } from "../connections/connection-settings.ts";
import type { Database } from "../connections/database.ts";
import { keysOfTable, shapeOf } from "../queries/query-shape.ts";
import { CursorColumn, whyNoCursor } from "./cursor-column.ts";
import type { Through } from "./cursor-read.ts";
import { CursorRead, giveRows } from "./cursor-read.ts";
import type { CursorPosition } from "./loaded-rows.ts";
import { isAtLeast } from "./loaded-rows.ts";
import { LOOK_BACK_ROWS, presentOf } from "./look-back.ts";

const advanced = true;

export const cursorSetting = setting
  .group(
    "Read only what is new",
    {
      column: setting
        .outputField("Cursor column", {
          description: "A time or a number of the query that rises when a row is added or changed.",
        })
        .optional(),
      key: setting
        .list("Key", setting.outputField(), {
          advanced,
          description: "Tells rows with one cursor value apart. By default the table's own key, or else the whole row.",
        })
        .optional(),
      lookBackMinutes: setting
        .count("Minutes to look back", {
          inline: true,
          advanced,
          description:
            "How much earlier than the latest time a late row may be. By default 1 hour, 2 with no zone, 24 for dates.",
        })
        .optional(),
      lookBackRows: setting
        .count("Rows to look back", {
          inline: true,
          advanced,
          minimum: 1,
          placeholder: String(LOOK_BACK_ROWS),
          description: "The same for a number, for a recent time with no zone, and while a transaction may be open.",
        })
        .optional(),
      staging: setting
        .flag("The target holds only the latest rows", {
          advanced,
          description: "It may then be replaced, and finding it empty does not make the next run read everything.",
        })
        .optional(),
    },
    { description: "Each run goes on where the last one ended. A preview still shows all rows." },
  )
  .optional();

type CursorSettings = NonNullable<z.output<typeof cursorSetting>>;

interface Query {
  connection: string;
  /** With its variables replaced. */
  text: string;
  /** The text of its file, if it has one, as that is written. */
  inFile?: string;
  fields: Field[];
  retyped: boolean;
  types: Field[];
  limit?: number;
}

function columnOf(name: string, at: (string | number)[], fields: Field[]): number {
  const index = findField(fields, name);
  if (index >= 0) return index;
  const known = fields.map((field) => field.name).join(", ");
  throw new SettingError(["cursor", ...at], `The query has no column "${name}" (its columns are: ${known})`);
}

function cursorColumn(name: string, { connection, fields, types }: Query, context: PlanContext): CursorColumn {
  const dialect = dialectOf(connection, context.environment);
  const field = fields[columnOf(name, ["column"], fields)];
  const { type } = field;
  const refuse = (why: string) => new SettingError(["cursor", "column"], `${field.name} cannot be a cursor, as ${why}`);
  const fault = whyNoCursor(field, dialect);
  if (fault) throw refuse(`${fault.why}. ${fault.inQuery}`);
  if (findField(types, name) >= 0 && !(dialect.looseTimes && isTemporal(type)))
    throw refuse("it is under Types. Cast it in the query instead");
  return new CursorColumn(field, dialect, context.conventions);
}

/** A unique key of the one table that a query reads, if the query gives its columns. */
async function tableKey(database: Database, table: string | undefined, fields: Field[]) {
  const { unique, hasNoNulls } = await keysOfTable(database, table, fields);
  return (unique.find(hasNoNulls) ?? unique.at(0))?.map((name) => findField(fields, name));
}

/** The values that a query's conditions ask to be equal. Another value there gives other rows; anywhere else it may not. */
function equalitiesIn(written: string): string {
  const conditions = /\bWHERE\b[^]*/i.exec(written)?.[0] ?? "";
  return conditions.match(/(?<![<>!])=\s*('[^']*'|\$\{[^{}]*\})/g)?.join() ?? "";
}

function identityOf(query: Query, written: string, parts: unknown[], { environment }: PlanContext): SourceIdentity {
  const { type, host = "localhost", port, database, schema, file } = resolveConnection(query.connection, environment);
  const valuesIn = (text: string) => [...new Set(variablesIn(text))].map((name) => environment.variable(name)).sort();
  const source = [file ? basename(file) : database, schema, ...parts];
  return {
    place: JSON.stringify(file ? relative(environment.projectFolder, file).split(/[\\/]/) : [type, host, port]),
    selection: query.text.replaceAll(/\s+/g, " "),
    essence: JSON.stringify([...source, valuesIn(written)]),
    share: JSON.stringify([...source, valuesIn(equalitiesIn(written))]),
  };
}

/** Checks a query's cursor. Undefined if it has none. */
export function planCursor(settings: CursorSettings | undefined, query: Query, context: PlanContext) {
  if (!settings?.column) {
    const isEmpty = Object.values(settings ?? {}).every(
      (value) => !value || (Array.isArray(value) && value.length === 0),
    );
    if (isEmpty) return undefined;
    throw new SettingError(["cursor", "column"], "Cursor column needs a value");
  }
  const { fields, retyped } = query;
  const shape = shapeOf(query.text, dialectOf(query.connection, context.environment), fields);
  if (context.inputs.main)
    throw new SettingError("cursor", "A query with a cursor takes no rows. Remove the hop into it");
  if (query.limit !== undefined || shape.isLimited)
    throw new SettingError(
      shape.isLimited ? "sql" : "limit",
      "With a cursor, a limit on the rows would skip the others for good",
    );
  const cursor = cursorColumn(settings.column, query, context);
  if (settings.lookBackMinutes !== undefined && !cursor.isTime)
    throw new SettingError(["cursor", "lookBackMinutes"], `${cursor.field.name} is no time. Use "Rows to look back"`);
  const key = settings.key?.length ? settings.key.map((name, at) => columnOf(name, ["key", at], fields)) : undefined;
  const { name } = cursor.field;

  const position: PositionPlan<CursorPosition> = {
    kind: "cursor",
    staging: settings.staging,
    movesAtMarkers: true,
    identify: ({ sql }) =>
      identityOf(
        query,
        query.inFile ?? (sql as string),
        [shape.firstTable?.toLowerCase(), name.toLowerCase()],
        context,
      ),
    describe({ last, future }) {
      const summary = last === undefined ? `no ${name} yet` : `${name} up to ${last}`;
      return { value: last, summary: future ? `${summary}, and rows that are dated in the future` : summary };
    },
    parse(text) {
      const value = cursor.parse(text);
      const last = cursor.spell(value);
      if (!isAtLeast(presentOf(cursor, Date.now()) ?? value, value))
        throw new Error(`${last} is in the future, so the rows that come until then would never be read`);
      return { type: cursor.type, from: last, last };
    },
  };

  function read(database: Database, through: Through, run: StepRun) {
    function select(where?: string, order?: string) {
      const text = order ? shape.ordered(where, order) : where ? shape.where(where) : query.text;
      return database.query({ text, retyped }, fields, { batchRows: context.batchRows });
    }
    const findKey = async () => key ?? tableKey(database, shape.onlyTable, fields);
    const whole = { ...settings, database, cursor, fields, table: shape.table, log: run.log, key: findKey, select };
    const found = new CursorRead(whole, run.position as Position<CursorPosition>, run).rows();
    // A trace reads all rows in the query's own order, so it must not take these numbers for its own.
    const base = run.source(run.position!.value || run.start ? { label: `${context.name} (new rows)` } : {});
    return giveRows(found, through, base, run);
  }
  const whyNoResume = settings.staging ? "has a target that holds only the rows of one run" : undefined;
  return { position, read, whyNoResume };
}
