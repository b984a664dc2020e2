/** Patterns of tables, such as `ref_*` or `sales.*`. A name in double quotes is never a pattern. */

export const isTablePattern = (name: string) => /[*?]/.test(name) && !name.includes('"');

interface Listed {
  schema: string;
  name: string;
  /** It starts with the schema unless that is the default one. */
  reference: string;
}

function fits(pattern: string, text: string): boolean {
  const escaped = pattern.replace(/[\\^$.+()[\]{}|/]/g, String.raw`\$&`);
  return new RegExp(`^${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "isu").test(text);
}

/** Letter case does not count. A pattern that names no schema is for the default one. */
export function matchesTable(pattern: string, { schema, name, reference }: Listed): boolean {
  if (pattern === reference) return true;
  const dot = pattern.indexOf(".");
  if (dot >= 0) return fits(pattern.slice(0, dot), schema) && fits(pattern.slice(dot + 1), name);
  const isInDefault = reference === name || reference === `"${name.replaceAll('"', '""')}"`;
  return isInDefault && fits(pattern, name);
}
