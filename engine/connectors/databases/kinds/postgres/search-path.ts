/*
 * A connection with a schema keeps `public` on its search path, as the types and functions of extensions are usually there.
 * The server then finds the tables of `public` too, and Samovar must not take one of them for the schema's own.
 */
import type { AskCatalog, Syntax, TargetCheck } from "../../drivers/dialect.ts";
import { doubleQuoted, masked } from "../../drivers/sql-text.ts";

/** Ends the path. The server passes over the name, which is no schema's, and a path that the user sets is without it. */
const FOR_EXTENSIONS = '"$extensions", public';

/** As SQL, whether a schema is on the path only for its types and functions. */
export const isLent = (schema: string) =>
  `(${schema} = 'public' AND current_setting('search_path') LIKE '%${FOR_EXTENSIONS}')`;

const schemasOf = (listed: string) => listed.split(",").flatMap((each) => each.trim() || []);

const hasPublic = (listed: string) => schemasOf(listed).some((each) => each.toLowerCase() === "public");

export function searchPath(listed: string): string {
  const own = schemasOf(listed).flatMap((each) => [each, each.toLowerCase()].map(doubleQuoted));
  return [...own, ...(hasPublic(listed) ? [] : [FOR_EXTENSIONS])].join(", ");
}

const NAME = String.raw`[\p{L}\p{N}_$]+(?:\s*\.\s*[\p{L}\p{N}_$]+)*`;
const RELATION = String.raw`(?:FOREIGN\s+|UNLOGGED\s+)?TABLE|(?:MATERIALIZED\s+)?VIEW`;
const TARGETS = new RegExp(
  String.raw`\b(?:(?<makes>CREATE\s+(?:OR\s+REPLACE\s+)?(?<temporary>TEMP(?:ORARY)?\s+)?(?:${RELATION}))` +
    String.raw`|(?<lists>TRUNCATE(?:\s+TABLE)?|DROP\s+(?:${RELATION}))|(?:ALTER|REFRESH)\s+(?:${RELATION})` +
    String.raw`|(?:INSERT|MERGE)\s+INTO|DELETE\s+FROM|UPDATE|COPY(?=\s+${NAME}\s*(?:\([^)]*\)\s*)?FROM\b)` +
    String.raw`|CREATE\s+(?:UNIQUE\s+)?INDEX\b[^;]*?\bON)` +
    String.raw`\s+(?:IF\s+(?:NOT\s+)?EXISTS\s+)?(?<names>(?:ONLY\s+)?${NAME}(?:\s*,\s*(?:ONLY\s+)?${NAME})*)`,
  "dgiu",
);

/** The tables that statements make or change, and name without a schema, as they are written. */
function* bareTargets(sql: string, code: string) {
  for (const { groups, indices } of code.matchAll(TARGETS)) {
    const { makes, temporary, lists, names } = groups!;
    const found = [...names.matchAll(new RegExp(String.raw`(?:ONLY\s+)?(${NAME})`, "giu"))];
    for (const { 0: whole, 1: name, index } of lists ? found : found.slice(0, 1)) {
      const end = indices!.groups!.names![0] + index + whole.length;
      if (!name.includes(".")) yield { name: sql.slice(end - name.length, end), makes, temporary };
    }
  }
}

const IN_PUBLIC = `SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE c.oid = to_regclass(?) AND ${isLent("nspname")}`;

/** Refuses SQL that would make or change a table in `public` for want of one in the connection's schema. */
export function targetCheck(schema: string, syntax: Syntax, ask: AskCatalog): TargetCheck | undefined {
  if (hasPublic(schema)) return undefined;
  const known = new Set<string>();
  return async (sql) => {
    const code = masked(sql, syntax);
    if (/\bSET\s+((SESSION|LOCAL)\s+)?(search_path|SCHEMA\s+_)/i.test(code)) return;
    const removes = /\b(DROP|ALTER|ROLLBACK)\b/i.test(code);
    if (removes) known.clear();
    const made = new Set<string>();
    for (const { name, makes, temporary } of bareTargets(sql, code)) {
      if (makes) {
        made.add(name.toLowerCase());
        if (temporary || /\bCREATE\s+SCHEMA\b/i.test(code)) continue;
        if ((await ask(`SELECT 1 WHERE ${isLent("current_schema()")}`, 1)).length === 0) continue;
        throw new Error(
          `Cannot make ${name}: the connection's schema ${schema} does not exist, or this user may not use it`,
        );
      }
      if (known.has(name) || made.has(name.toLowerCase())) continue;
      if ((await ask(IN_PUBLIC, 1, [name])).length > 0) {
        const fault = `The connection's schema ${schema} has no table ${name}, so this SQL would change public.${name}`;
        throw new Error(`${fault}. Write the schema before the table's name`);
      }
      if (!removes) known.add(name);
    }
  };
}
