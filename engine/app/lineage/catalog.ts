import type { Flow } from "../../../shared/flow.ts";
import { messageOf } from "../../base/errors.ts";
import { groupBy } from "../../base/groups.ts";
import { redact } from "../../base/secrets.ts";
import { describeTable } from "../../connectors/databases/connections/catalog.ts";
import { withDatabase } from "../../connectors/databases/connections/connect.ts";
import { planFlow } from "../../runtime/planning/plan.ts";
import { alwaysLook } from "../../runtime/planning/plan-step.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { Touches } from "../../sdk/environment/touches.ts";
import { fieldNames } from "../../sdk/environment/touches.ts";
import type { Dataset } from "./datasets.ts";
import type { Access, Catalog } from "./tracer.ts";

/** What the flows of a project, and on request its sources, tell of their columns. */
export class ProjectCatalog implements Catalog {
  /** How often it has been asked whether a table has a column. */
  questions = 0;
  readonly #problems: Set<string>;
  readonly #seen = new Set<string>();
  readonly #described = new Map<string, string[]>();
  readonly #plans = new Map<string, Touches>();

  constructor(problems: Set<string>) {
    this.#problems = problems;
  }

  columnsOf = ({ key }: Dataset) => this.#described.get(key);

  has({ key }: Dataset, column: string): boolean {
    this.questions++;
    return this.#seen.has(`${key}\0${column.toLowerCase()}`);
  }

  learn(accesses: Access[]): void {
    for (const { dataset, columns } of accesses)
      for (const { name } of columns) this.#seen.add(`${dataset.key}\0${name.toLowerCase()}`);
  }

  /** Asks each database for the columns of its tables. */
  async describe(accesses: Access[]): Promise<void> {
    const tables = new Map(accesses.flatMap(({ dataset }) => (dataset.reach ? [[dataset.key, dataset] as const] : [])));
    const serverOf = ({ namespace, name, reach }: Dataset) => [namespace, name.split(".")[0], reach!.connection].join();
    for (const own of groupBy(tables.values(), serverOf).values()) {
      const { connection, environment } = own[0].reach!;
      await withDatabase(connection, environment, { readOnly: true, mayBeMissing: true }, async (database) => {
        for (const { key, reach } of own) {
          const table = await describeTable(database, reach!.table);
          if (table)
            this.#described.set(
              key,
              table.columns.map(({ name }) => name),
            );
        }
      }).catch((error: unknown) => this.#problems.add(`"${connection}" cannot be asked: ${redact(messageOf(error))}`));
    }
  }

  /** The fields of the steps that have to ask a file or server for them. */
  async plannedFields(flow: Flow, environment: Environment): Promise<Touches | undefined> {
    if (flow.kind === "job") return undefined;
    const key = JSON.stringify([environment.data.file, [...environment.data.variables]]);
    if (!this.#plans.has(key)) {
      const { steps } = await planFlow(flow, { environment, ask: alwaysLook, preview: true });
      const asking = [...steps].filter(([, { plan, answers }]) => plan && answers.length > 0);
      this.#plans.set(
        key,
        Object.fromEntries(asking.map(([name, step]) => [name, { fields: fieldNames(step.outputFields) }])),
      );
    }
    return this.#plans.get(key);
  }
}
