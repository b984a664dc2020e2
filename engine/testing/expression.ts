import type { Conventions } from "../../shared/flow.ts";
import { emptyFlow } from "../../shared/flow.ts";
import { describeFailure } from "../../shared/run.ts";
import { batchFromJson, toJson } from "../data/json.ts";
import { compileExpression } from "../compute/expression/compile.ts";
import { createEnvironment } from "../sdk/environment/environment.ts";
import type { TestTable } from "./run.ts";
import { fieldsOf } from "./run.ts";

interface Surroundings {
  conventions?: Partial<Conventions>;
  variables?: Record<string, string>;
}

/** An expression's value for each row, or for a row that fails, `{ failed }` with its descriptions. */
export function evaluateRows(text: string, table: TestTable, { conventions, variables }: Surroundings = {}) {
  const flow = { ...emptyFlow("transformation", "test"), conventions };
  const environment = createEnvironment({ flow, file: "test.transform.yaml" }, { variables });
  const fields = fieldsOf(table);
  const term = compileExpression(text, fields, { environment, conventions: environment.conventions }, ["expression"]);
  const failures = table.rows.map((): string[] => []);
  const column = term.evaluate(batchFromJson(table.rows, fields), (row, failure) =>
    failures[row].push(describeFailure(failure)),
  );
  return failures.map((failed, row) =>
    failed.length > 0 ? { failed: failed.join("; ") } : toJson(column.get(row), term),
  );
}

export const valueOf = (text: string, surroundings?: Surroundings) =>
  evaluateRows(text, { fields: {}, rows: [[]] }, surroundings)[0];
