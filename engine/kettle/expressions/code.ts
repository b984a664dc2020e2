import { strengthOf } from "../../compute/expression/parse.ts";
import { tokenize } from "../../compute/expression/tokens.ts";

/** The text of an expression, and how tightly its outermost operator binds, so that brackets go only where needed. */
export interface Code {
  text: string;
  strength: number;
}

const TIGHTEST = 100;
/** A template may repeat an operand, so nesting can double a translation again and again. */
const LONGEST_TRANSLATION = 200_000;

export const atom = (text: string): Code => ({ text, strength: TIGHTEST });

const codeOf = (code: Code | string) => (typeof code === "string" ? atom(code) : code);

function within(given: Code | string, strength: number): string {
  const code = codeOf(given);
  return code.strength < strength ? `(${code.text})` : code.text;
}

export const call = (name: string, ...operands: (Code | string)[]) =>
  atom(`${name}(${operands.map((operand) => codeOf(operand).text).join(", ")})`);

/** `is null`, `not in` and the like bind as their first word does. */
export function infix(left: Code | string, operator: string, right: Code | string): Code {
  const strength = strengthOf(operator.split(" ")[0]);
  const chains = strength !== strengthOf("=") && operator !== "^";
  return { text: `${within(left, strength + (chains ? 0 : 1))} ${operator} ${within(right, strength + 1)}`, strength };
}

export const chain = (operator: string, operands: (Code | string)[]) =>
  operands.map(codeOf).reduce((left, right) => infix(left, operator, right));

export const not = (code: Code): Code => ({ text: `not ${within(code, TIGHTEST)}`, strength: strengthOf("and") + 1 });

export const negative = (code: Code): Code => ({ text: `-${within(code, TIGHTEST)}`, strength: strengthOf("*") });

/** How tightly the outermost operator of a valid expression binds. */
function strengthOfText(text: string): number {
  let depth = 0;
  let weakest = TIGHTEST;
  for (const token of tokenize(text)) {
    if (token.kind !== "symbol" && token.kind !== "keyword") continue;
    depth += Number(token.text === "(") - Number(token.text === ")");
    if (depth === 0)
      weakest = Math.min(weakest, token.text === "not" ? strengthOf("and") : strengthOf(token.text) || TIGHTEST);
  }
  return weakest;
}

/** A template with its `$0`, `$1`… replaced. An argument that is a sum of two whole numbers is worked out. */
export function fill(template: string, operands: Code[]): Code {
  const whole = (part: string) => (part.startsWith("$") ? operands[Number(part[1])].text : part);
  const summed = template.replace(
    /(?<=, )(\$\d) ([+-]) (\$\d|\d+)(?=[,)])/g,
    (sum, left: string, sign: string, right: string) =>
      [left, right].every((part) => /^\d+$/.test(whole(part)))
        ? String(Number(whole(left)) + Number(sign + whole(right)))
        : sum,
  );
  const text = summed.replace(/\$(\d)/g, (_, index: string, at: number) => {
    const alone = /(^|\(|, )$/.test(summed.slice(0, at)) && /^($|[,)])/.test(summed.slice(at + 2));
    return within(operands[Number(index)], alone ? 0 : TIGHTEST);
  });
  if (text.length > LONGEST_TRANSLATION) throw new Untranslatable("The expression is too long");
  return { text, strength: strengthOfText(text) };
}

/** Templates by name, one for each count of operands that it takes. */
export type Templates = Record<string, string | string[]>;

/** The template that uses the last of `count` operands, if there is one. */
export function templateFor(templates: Templates, name: string, count: number): string | undefined {
  const highest = (template: string) =>
    Math.max(-1, ...Array.from(template.matchAll(/\$(\d)/g), ([, index]) => Number(index)));
  return Object.hasOwn(templates, name)
    ? [templates[name]].flat().find((template) => highest(template) === count - 1)
    : undefined;
}

/** Thrown for a formula or Java expression that has no translation. */
export class Untranslatable extends Error {}
