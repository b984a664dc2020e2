import type { AskCatalog, ColumnPart, ColumnType, PartStep } from "../../drivers/dialect.ts";

/** Goes down through domains, arrays, ranges and composite types. Multiranges are in the catalog from version 14. */
const partsOf = (table: string) => `WITH RECURSIVE part (name, path, type, modifier) AS (
    SELECT attname, '', atttypid, atttypmod FROM pg_attribute WHERE attrelid = ${table} AND attnum > 0 AND NOT attisdropped
    UNION ALL SELECT name, path || step, inner_type, inner_modifier FROM part JOIN pg_type t ON t.oid = type, LATERAL (
      SELECT '', typbasetype, typtypmod WHERE typtype = 'd'
      UNION ALL SELECT ' item', typelem, modifier WHERE typtype = 'b' AND typcategory = 'A'
      UNION ALL SELECT ' bound', rngsubtype, -1 FROM pg_range WHERE rngtypid = t.oid
      UNION ALL SELECT ' range', rngtypid, -1 FROM pg_range r WHERE to_jsonb(r) ->> 'rngmultitypid' = t.oid::text
      UNION ALL SELECT ' ' || row_number() OVER (ORDER BY attnum) - 1, atttypid, atttypmod FROM pg_attribute
        WHERE attrelid = typrelid AND attnum > 0 AND NOT attisdropped
    ) within (step, inner_type, inner_modifier))
  SELECT name, ltrim(path), format_type(type, modifier) FROM part JOIN pg_type t ON t.oid = type
  WHERE path <> '' AND typtype = 'b' AND typcategory IN ('N', 'D', 'T')`;

/** By column, the numbers, times and intervals that lie within its values. */
export async function columnParts(
  table: string,
  { schema, name }: { schema: string; name: string },
  typeOf: (declared: string) => ColumnType,
  ask: AskCatalog,
): Promise<Map<string, ColumnPart[]>> {
  const parts = new Map<string, ColumnPart[]>();
  for (const [column, steps, declared] of await ask(partsOf(table), 3, [schema, name])) {
    const path = steps.split(" ").map((step) => (/\d/.test(step) ? Number(step) : step) as PartStep);
    parts.set(column, [...(parts.get(column) ?? []), { ...typeOf(declared), declared, path }]);
  }
  return parts;
}
