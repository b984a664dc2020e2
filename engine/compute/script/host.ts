import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Table } from "../../../shared/fields.ts";
import type { LogLine } from "../../../shared/run.ts";
import { formatCount } from "../../../shared/run-words.ts";
import type { VariableScope } from "../../sdk/environment/environment.ts";
import type { PlanContext, StepRun } from "../../sdk/step.ts";
import { inheritedEnvironment } from "../../connectors/programs/inherited-environment.ts";

const MOST_QUERY_ROWS = 1_000_000;
const MOST_PROGRAM_OUTPUT = 2 ** 26;

/** What a script asks of the run around it. A script's own thread asks by message, and waits for the answer. */
export function createHost(
  { environment, preview }: Pick<PlanContext, "environment" | "preview">,
  run: Pick<StepRun, "log" | "signal">,
) {
  const connect = async (name: string) => {
    const { openDatabase } = await import("../../connectors/databases/connections/connect.ts");
    return openDatabase(name, environment, { signal: run.signal, readOnly: preview });
  };
  const connections = new Map<string, ReturnType<typeof connect>>();
  return {
    variable: (name: string) => environment.lookUp(name)?.value,
    fill: (text: string) => environment.fill(text),
    setVariable: (name: string, value: string, scope: VariableScope) => environment.set(name, value, scope),
    path: (text: string) => environment.localPath(text),
    log: (level: LogLine["level"], message: string, warning?: true) => run.log.write(level, message, warning),
    async query(connection: string, sql: string): Promise<Table> {
      if (!connections.has(connection)) connections.set(connection, connect(connection));
      const table = await (await connections.get(connection)!).table(sql, MOST_QUERY_ROWS + 1);
      if (table.rows.length <= MOST_QUERY_ROWS) return table;
      connections.delete(connection);
      throw new Error(`The query gives more than ${formatCount(MOST_QUERY_ROWS)} rows`);
    },
    async execute([program, ...parameters]: string[]): Promise<string> {
      const options = {
        cwd: environment.folder,
        env: inheritedEnvironment(),
        signal: run.signal,
        maxBuffer: MOST_PROGRAM_OUTPUT,
      };
      return (await promisify(execFile)(program, parameters, options)).stdout;
    },
    async close(): Promise<void> {
      await Promise.allSettled([...connections.values()].map(async (database) => (await database).close()));
    },
  };
}

export type Host = ReturnType<typeof createHost>;

/** The host as a script sees it. Only a script on its own thread may call what takes time. */
export type WaitingHost = {
  [Name in keyof Host]: (...given: Parameters<Host[Name]>) => Awaited<ReturnType<Host[Name]>>;
};
