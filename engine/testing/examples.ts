import { join } from "node:path";
import { expect } from "vitest";
import type { SqliteDatabase } from "../base/sqlite-module.ts";
import { loadSqlite } from "../base/sqlite-module.ts";
import type { Outcome } from "../runtime/transformations/transformation.ts";
import { stepRegistry } from "../sdk/registry.ts";
import type { StepDefinition } from "../sdk/step.ts";
import type { TestOptions } from "./run.ts";
import { flowAround, runTestFlow } from "./run.ts";
import { scratch } from "./scratch.ts";

type Built = ReturnType<typeof flowAround>;

export const exampleSteps = await Promise.all(
  [...stepRegistry].map(async ([type, { load }]) => ({ type, definition: await load() })),
);

export function inDatabase<Result>(folder: string, work: (database: SqliteDatabase) => Result): Result {
  const database = new (loadSqlite())(join(folder, "db.sqlite"));
  try {
    return work(database);
  } finally {
    database.close();
  }
}

/** Runs one of a step's examples. `change` may alter its flow and rows first. */
export async function runExample(
  type: string,
  example: StepDefinition["examples"][number],
  {
    change = (built) => built,
    ...options
  }: TestOptions & { change?(built: Built, folder: string): Built | Promise<Built> } = {},
) {
  const folder = scratch(example.files);
  const { sql } = example;
  if (sql) inDatabase(folder, (database) => database.exec(sql));
  const { flow, feeds } = await change(flowAround(type, example.settings, example), folder);
  return runTestFlow(flow, { folder, feeds, ...options });
}

/** A step may refuse odd input, but in words of its own. */
export function expectNoCrash({ error }: Pick<Outcome, "error">): void {
  expect(error?.message ?? "").not.toMatch(
    /Cannot read prop|is not a function|is not iterable|Expected a column|Invalid array|RangeError/,
  );
}
