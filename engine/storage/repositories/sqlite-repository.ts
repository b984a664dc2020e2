import { userInfo } from "node:os";
import { dirname } from "node:path";
import { flowKindOf } from "../../../shared/flow-files.ts";
import type { SqliteDatabase } from "../../base/sqlite-module.ts";
import { loadSqlite } from "../../base/sqlite-module.ts";
import { errorCode, messageOf } from "../../base/errors.ts";
import { makeFolder, statOf } from "../../base/system/paths.ts";
import type { Change, Repository } from "./repository.ts";
import { checkChange, checkPath, ConflictError, versionOf } from "./repository.ts";
import { StoredFormat } from "../formats/stored-format.ts";

/** Migrations alter the database in place, within the transaction that found it old. */
const repositoryFormat = new StoredFormat<SqliteDatabase>([]);

/** "Smvr", in the header, tells a repository from any other database. */
const APPLICATION_ID = 0x536d7672;
const WAIT_MILLISECONDS = 10_000;

const SCHEMA = `
  CREATE TABLE revisions (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL, version TEXT NOT NULL,
    saved_at INTEGER NOT NULL, author TEXT NOT NULL, note TEXT, content BLOB NOT NULL
  );
  CREATE INDEX revisions_by_path ON revisions (path);
  CREATE TABLE files (path TEXT PRIMARY KEY, revision INTEGER NOT NULL REFERENCES revisions);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${repositoryFormat.version}`;

const LATEST = "FROM files JOIN revisions ON id = revision WHERE files.path = ?";

function checkFormat(database: SqliteDatabase, mayCreate: boolean): void {
  const header = (name: string) => Number(database.pragma(name, { simple: true }));
  if (header("application_id") !== APPLICATION_ID) {
    if (!mayCreate || header("schema_version") !== 0) throw new Error("it is not a Samovar repository");
    database.exec(SCHEMA);
  }
  if (header("user_version") === repositoryFormat.version) return;
  repositoryFormat.upgrade(database, header("user_version"), "it").pragma(`user_version = ${repositoryFormat.version}`);
}

/** One transaction on a connection of its own: between them nothing is held open, and the repository is a single file. */
function transact<Result>(file: string, mode: "deferred" | "immediate", work: (database: SqliteDatabase) => Result) {
  const writes = mode === "immediate";
  let database: SqliteDatabase | undefined;
  try {
    if (writes) makeFolder(dirname(file));
    const opened = (database = new (loadSqlite())(file, { timeout: WAIT_MILLISECONDS, fileMustExist: !writes }));
    const checked = () => {
      checkFormat(opened, writes);
      return work(opened);
    };
    return opened.transaction(checked)[mode]();
  } catch (error) {
    if (error instanceof ConflictError) throw error;
    const causes: Record<string, string> = {
      SQLITE_NOTADB: "it is not a Samovar repository",
      SQLITE_BUSY: "another program keeps it locked",
    };
    throw new Error(`${file}: ${causes[errorCode(error) ?? ""] ?? messageOf(error)}`, { cause: error });
  } finally {
    database?.close();
  }
}

function author(): string {
  try {
    return userInfo().username;
  } catch {
    // A container's user may have no name.
    return "";
  }
}

function applyChanges(database: SqliteDatabase, changes: Change[]): void {
  const latest = database.prepare<[string], string>(`SELECT version ${LATEST}`).pluck();
  const versionAt = (path: string) => latest.get(path) ?? null;
  const remove = database.prepare("DELETE FROM files WHERE path = ?");
  const moveHistory = database.prepare("UPDATE revisions SET path = ? WHERE path = ?");
  const add = database.prepare("INSERT INTO revisions VALUES (NULL, ?, ?, ?, ?, ?, ?)");
  const point = database.prepare("REPLACE INTO files VALUES (?, ?)");
  const now = Date.now();
  const user = author();
  for (const change of changes) {
    checkChange(change, versionAt);
    const { path, from, content, note } = change;
    if (from !== undefined) moveHistory.run(path, from);
    if (from !== undefined || content === null) remove.run(from ?? path);
    if (content === null || versionAt(path) === versionOf(content)) continue;
    point.run(path, add.run(path, versionOf(content), now, user, note ?? null, Buffer.from(content)).lastInsertRowid);
  }
}

interface RevisionRow {
  id: number;
  savedAt: number;
  author: string;
  note: string | null;
}

/** The file is made by the first save, and is empty until that has ended. */
export function sqliteRepository(root: string): Repository {
  const select = <Row>(sql: string, ...values: unknown[]) =>
    statOf(root)?.size ? transact(root, "deferred", (database) => database.prepare(sql).all(...values) as Row[]) : [];
  return {
    kind: "sqlite",
    root,
    folder: dirname(root),
    async list() {
      const paths = select<{ path: string }>("SELECT path FROM files").map(({ path }) => path);
      return { paths: paths.filter((path) => flowKindOf(path)), partial: false };
    },
    read: async (path) =>
      select<{ bytes: Buffer; version: string }>(`SELECT content AS bytes, version ${LATEST}`, checkPath(path))[0],
    apply: async (changes) => transact(root, "immediate", (database) => applyChanges(database, changes)),
    revisions: async (path) =>
      select<RevisionRow>(
        "SELECT id, saved_at AS savedAt, author, note FROM revisions WHERE path = ? ORDER BY id",
        path,
      )
        .map((row, index) => ({
          ...row,
          id: String(row.id),
          label: `Revision ${index + 1}`,
          note: row.note ?? undefined,
        }))
        .toReversed(),
    readRevision: async (path, id) =>
      select<{ content: Buffer }>("SELECT content FROM revisions WHERE path = ? AND id = ?", path, id)[0]?.content,
  };
}
