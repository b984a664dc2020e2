/** Patterns of tables, such as `ref_*` or `sales.*`. A name in double quotes is never a pattern. */

export const isTablePattern = (name: string) => /[*?]/.test(name) && !name.includes('"');

/** Where a target keeps the positions of cursors. No pattern takes it. */
export const STATE_TABLE = "samovar_state";

function fits(pattern: string, text: string): boolean {
  const escaped = pattern.replace(/[\\^$.+()[\]{}|/]/g, String.raw`\$&`);
  return new RegExp(`^${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "isu").test(text);
}

/** A table is given as it is listed: after its schema, unless that is the default one. */
const LISTED = /^(?:("(?:[^"]|"")*"|[^."]*)\.)?(.*)$/s;

const unquoted = (part: string) => (/^".*"$/s.test(part) ? part.slice(1, -1).replaceAll('""', '"') : part);

/** Letter case does not count. A pattern that names no schema is for the default one. */
export function matchesTable(pattern: string, { reference, schema }: { reference: string; schema?: string }): boolean {
  if (pattern === reference) return true;
  const [, written, name] = LISTED.exec(reference)!;
  const dot = pattern.indexOf(".");
  if (dot < 0) return written === undefined && fits(pattern, unquoted(name));
  return fits(pattern.slice(0, dot), schema ?? unquoted(written ?? "")) && fits(pattern.slice(dot + 1), unquoted(name));
}
