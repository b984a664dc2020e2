import { withFixes } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { SettingHints } from "../../../../shared/settings.ts";
import type { TableDescription } from "../connections/catalog.ts";
import type { Database } from "../connections/database.ts";
import type { Session } from "../sessions/session.ts";

const CASCADE = "Also change rows that refer to them";

export const cascadeSetting = (hints?: SettingHints) =>
  setting
    .flag(CASCADE, {
      advanced: true,
      description: "Lets a foreign key delete or clear other tables' rows. Otherwise that is refused.",
      ...hints,
    })
    .default(false);

interface Dependent {
  name: string;
  quoted: string;
}

/** The other tables that have rows, and whose foreign keys would delete or change those if this one were emptied. */
async function findDependents(database: Database, table: TableDescription): Promise<Dependent[]> {
  const { catalog, firstRows, quote } = database.dialect;
  if (!catalog.cascades) return [];
  const sqlOf = (parts: string[]) => parts.map(quote).join(".");
  const hasRows = async (quoted: string) =>
    (await database.texts(firstRows(`SELECT 1 FROM ${quoted}`, 1), 1)).length > 0;
  const reached = new Map([[table.quoted, [table.schema, table.name]]]);
  const referring = new Map<string, string>();
  for (const parts of reached.values()) {
    const sources = table.view && catalog.viewSources ? await database.texts(catalog.viewSources, 2, parts) : [];
    for (const source of sources) reached.set(sqlOf(source), source);
    for (const child of await database.texts(catalog.cascades, 2, parts)) referring.set(sqlOf(child), child[1]);
  }
  if (referring.size === 0 || !(await hasRows(table.quoted))) return [];
  const dependents: Dependent[] = [];
  for (const [quoted, name] of referring) if (await hasRows(quoted)) dependents.push({ name, quoted });
  return dependents;
}

/** Throws if emptying a table would change the rows of another, unless that is `wanted`. */
export async function refuseCascade(
  session: Session,
  table: TableDescription,
  wanted: (quoted: string) => boolean,
): Promise<void> {
  for (const { name, quoted } of await findDependents(session.database, table)) {
    const fault = `Emptying the table ${table.reference} would also change ${name}, by its foreign key`;
    if (session.emptied.has(quoted)) {
      throw new Error(`${fault}, and this run has begun to load that. Let the step that loads it wait for this one`);
    }
    if (wanted(quoted)) continue;
    const error = new Error(`${fault}. Empty that table first, or turn on "${CASCADE}"`);
    throw withFixes(error, [{ label: `Let it change ${name}`, settings: { cascade: true } }]);
  }
}

async function truncate(session: Session, table: TableDescription): Promise<boolean> {
  const { database } = session;
  const { statements, after } = database.dialect.truncate!(table.quoted);
  const run = () => database.execute(statements.map((text) => ({ text }))).then(() => true);
  try {
    // A statement that commits would take a savepoint with it, and its failure leaves the transaction usable.
    if (database.dialect.definitionsCommit) return await run().catch(() => false);
    return "result" in (await session.attempt(run, true));
  } finally {
    if (after) await database.execute(after);
  }
}

export interface Emptying {
  mayTruncate: boolean;
  /** Foreign keys may carry the deletion into other tables. */
  cascade: boolean;
}

/** Rows are deleted inside the transaction, unless the table may be truncated, and can be just now. */
export async function emptyTable(session: Session, table: TableDescription, { mayTruncate, cascade }: Emptying) {
  const { dialect } = session.database;
  const commits = dialect.definitionsCommit ?? false;
  // No database truncates a table that a foreign key would carry the deletion out of.
  if (mayTruncate && dialect.truncate && !(commits && session.wholeLoads.size > 0)) {
    if (commits) await session.commit();
    const work = () => truncate(session, table);
    if (await (commits ? session.use(work) : session.change(work))) {
      session.emptied.add(table.quoted);
      return session.note(`emptying of table ${table.reference}`, 1, commits);
    }
  }
  const [rows] = await session.change(async (database) => {
    if (!cascade || session.emptied.size > 0) await refuseCascade(session, table, () => cascade);
    session.emptied.add(table.quoted);
    return database.execute(dialect.deleteAll?.(table.quoted) ?? `DELETE FROM ${table.quoted}`);
  });
  session.note(`rows deleted from table ${table.reference}`, rows, !table.transactional);
}
