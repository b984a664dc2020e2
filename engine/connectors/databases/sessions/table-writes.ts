import type { Environment } from "../../../sdk/environment/environment.ts";
import type { TableWrite } from "../../../sdk/environment/run-scope.ts";
import type { Syntax } from "../drivers/dialect.ts";
import { masked, nameParts } from "../drivers/sql-text.ts";

interface WriterSettings {
  connection: string;
  table: string;
  createTable?: boolean;
  commitRows?: number;
}

/** What a step with these settings does to its table, for its plan's `writes`. */
export function tableWrite(
  { connection, table, createTable, commitRows }: WriterSettings,
  { environment }: { environment: Environment },
  how: TableWrite["how"] = "changes",
): TableWrite {
  return { environment, connection, table, how, creates: createTable, commitsEarly: commitRows !== undefined };
}

export const mayBeSameTable = (one: string, other: string) =>
  nameParts(one).at(-1)!.toLowerCase() === nameParts(other).at(-1)!.toLowerCase();

/** A name with its schema, in text whose quotes are masked as underscores. */
const NAME = String.raw`[\p{L}\p{N}_$]+(?:\.[\p{L}\p{N}_$]+)*`;

const REMOVES_ROWS = new RegExp(
  String.raw`(?:^|;)\s*(?:(TRUNCATE(?:\s+TABLE)?|DROP\s+TABLE(?:\s+IF\s+EXISTS)?)|DELETE\s+FROM)\s+(?:ONLY\s+)?(${NAME}(?:\s*,\s*${NAME})*)\s*([^;]?)`,
  "dgiu",
);

/** The tables that some statements truncate, drop or delete from. Scripts do so before other steps load them again. */
export function scriptWrites(
  statements: string[],
  syntax: Syntax,
  connection: string,
  environment: Environment,
): TableWrite[] {
  return statements.flatMap((statement) =>
    [...masked(statement, syntax).matchAll(REMOVES_ROWS)].flatMap(({ 1: removesAll, 2: list, 3: more, indices }) => {
      const how = removesAll || !more ? "empties" : "changes";
      return Array.from(list.matchAll(new RegExp(NAME, "gu")), ({ 0: name, index }): TableWrite => {
        const start = indices![2]![0] + index;
        return { environment, connection, table: statement.slice(start, start + name.length), how };
      });
    }),
  );
}
