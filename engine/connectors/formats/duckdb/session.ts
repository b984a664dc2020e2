import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { DuckDBConnection } from "@duckdb/node-api";
import { messageOf } from "../../../base/errors.ts";
import { TemporaryFolder } from "../../../base/system/temporary-folder.ts";
import type { StepRun } from "../../../sdk/step.ts";

export const sqlText = (text: string) => `'${text.replaceAll("'", "''")}'`;
export const sqlName = (name: string) => `"${name.replaceAll('"', '""')}"`;
/** A path for DuckDB's readers, which would take some characters for wildcards. */
export const sqlPath = (path: string) => sqlText(path.replace(/[[*?]/g, "[$&]"));

/** DuckDB needs about this much for each thread, however small the budget. */
const BYTES_A_THREAD = 2 ** 27;

const BEYOND_INTEGERS = "An integer holds 64 bits. Cast a larger result to a decimal, as in sum(id)::DECIMAL(38, 0)";

export interface Session {
  /** For temporary files. It is removed on `close`. */
  folder: TemporaryFolder;
  /** Does work that Stop interrupts. */
  attend<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result>;
  run(sql: string): Promise<unknown>;
  /** Closes the files of a result that was not read to its end, also after Stop. Closing the session would not. */
  endResult(): Promise<void>;
  close(): void;
}

/** A database in memory, which takes up to half the run's budget and spills the rest. It never loads an extension. */
export async function openSession(run?: Pick<StepRun, "memory" | "signal">): Promise<Session> {
  const { DuckDBInstance } = await import("@duckdb/node-api");
  const share = Math.floor(Math.min(run?.memory.limit ?? 0, 2 ** 40) / 2);
  const bytes = Math.max(2 * BYTES_A_THREAD, share);
  const reserved = run?.memory.reserve(share) ? share : 0;
  const folder = new TemporaryFolder();
  const instance = await DuckDBInstance.create(":memory:", {
    autoinstall_known_extensions: "false",
    autoload_known_extensions: "false",
    allow_community_extensions: "false",
    memory_limit: `${bytes}B`,
    threads: String(Math.min(availableParallelism(), Math.floor(bytes / BYTES_A_THREAD))),
    temp_directory: join(folder.path, "spill"),
  });
  const connection = await instance.connect();

  async function attend<Result>(work: (connection: DuckDBConnection) => Promise<Result>): Promise<Result> {
    run?.signal.throwIfAborted();
    // An interruption is lost if it comes before the query has started, so it is repeated.
    const watch = setInterval(() => run?.signal.aborted && connection.interrupt(), 50);
    try {
      return await work(connection);
    } catch (error) {
      run?.signal.throwIfAborted();
      const message = messageOf(error).replace(/^(Failed to extract statements: )?[\w ]+ Error: /, "");
      const fault = message.split(/\n\n(?:LINE \d|Possible solutions)/)[0].replaceAll("\n", " ");
      throw new Error(/^Type INT128 .* INT64/.test(fault) ? `${fault}. ${BEYOND_INTEGERS}` : fault, { cause: error });
    } finally {
      clearInterval(watch);
    }
  }

  return {
    folder,
    attend,
    run: (sql) => attend((own) => own.run(sql)),
    endResult: () =>
      connection.run("SELECT 1").then(
        () => {},
        () => {},
      ),
    close() {
      connection.closeSync();
      instance.closeSync();
      run?.memory.release(reserved);
      folder.remove();
    },
  };
}

export async function withSession<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
  const session = await openSession();
  try {
    return await work(session);
  } finally {
    session.close();
  }
}
