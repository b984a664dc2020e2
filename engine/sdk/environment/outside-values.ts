// A server's callers, and the senders of its files, choose text that a flow may put into SQL or a command.
import { variablesIn } from "../../../shared/variables.ts";

export const ALLOW_ANY_TEXT = 'turn on "Any text" (anyText: true) for the parameter';

/** The first thing in a value that could end quotes or a statement, or be an option of a command. */
export const riskIn = (value: string) => /['"`;\\$|&<>\r\n]|^-(?![\d.]+$)/u.exec(value)?.[0];

const QUOTED_OR_COMMENT = /('[^']*'|"[^"]*"|`[^`]*`)|--.*|\/\*[^]*?\*\//g;
const WORD_OR_NUMBERS = /^(?:-?[\p{L}\p{N}_.]+|\d+(?:, ?\d+)+)$/u;

/** Throws if one of the `outside` values would be more than a value in this SQL, through whichever variable it comes. */
export function demandPlainInSql(sql: string, outside: string[], valueOf: (name: string) => string): void {
  const bare = variablesIn(sql.replace(QUOTED_OR_COMMENT, (all, quoted) => (quoted ? " " : all)));
  for (const name of variablesIn(sql)) {
    const values = outside.filter((value) => valueOf(name).includes(value));
    const startsComment = sql.includes(`-\${${name}}`) && valueOf(name).startsWith("-");
    const isPlain = (value: string) =>
      bare.includes(name) ? WORD_OR_NUMBERS.test(value) && !startsComment : !/['"`\\]|\$\$/.test(value);
    if (values.every(isPlain)) continue;
    const remedy = bare.includes(name) ? "Put the variable in quotes there" : "Give a value without quotes";
    throw new Error(
      `The value of \${${name}} came from outside the project, and could change the SQL. ${remedy}, or ${ALLOW_ANY_TEXT}`,
    );
  }
}
