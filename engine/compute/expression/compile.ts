import type { Field } from "../../../shared/fields.ts";
import { findField } from "../../../shared/fields.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { Batch } from "../../data/batch.ts";
import { decimalFromText, narrow } from "../../data/exact.ts";
import { messageOf, SettingError } from "../../base/errors.ts";
import type { PlanContext } from "../../sdk/step.ts";
import { coerce } from "./coerce.ts";
import type { FunctionDefinition } from "./define.ts";
import { checked } from "./define.ts";
import type { Syntax } from "./parse.ts";
import { DEEPEST, parse, tooDeep } from "./parse.ts";
import { functions, signatureOf } from "./reference.ts";
import { noSuchField, noSuchFunction } from "./suggest.ts";
import type { Computed, Scope, Term } from "./term.ts";
import { constantOf, firstFailures } from "./term.ts";
import { ExpressionError } from "./tokens.ts";

const ONE_ROW = Batch.of([], new Float64Array(1));
const SHOWN_CHARACTERS = 60;

function numberOf(text: string): Computed {
  if (/e/i.test(text)) return constantOf("float", Number(text));
  if (/^-?\d{1,19}$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text))
    return constantOf("integer", narrow(BigInt(text)));
  return constantOf("decimal", decimalFromText(text.replace(/^(-?)\./, "$10.")));
}

/** Constant folding. A constant that fails is not folded, so that it fails only the rows that evaluate it. */
function folded(computed: Computed): Computed {
  let failed = false;
  const value = computed.evaluate(ONE_ROW, () => (failed = true)).get(0);
  return failed ? computed : { ...computed, ...constantOf(computed.type, value) };
}

/** What each of `count` arguments must be; undefined if that is too few or too many. */
function wantedOf({ takes }: FunctionDefinition, count: number) {
  const names = Object.keys(takes);
  const repeats = names.some((name) => name.endsWith("…"));
  if (count < names.filter((name) => !name.includes("?")).length || (count > names.length && !repeats)) return;
  return Array.from({ length: count }, (_, index) => takes[names[Math.min(index, names.length - 1)]]);
}

function compileCall(
  call: Extract<Syntax, { kind: "call" }>,
  name: string,
  operands: () => Term[],
  scope: Scope,
): Computed {
  const definition = functions.get(call.name);
  if (!definition) throw new ExpressionError(noSuchFunction(call.name), call.nameRange);
  const wanted = wantedOf(definition, call.operands.length);
  if (!wanted) throw new ExpressionError(`This is written ${signatureOf(call.name, definition)}`, call.range);
  const user = definition.written ? `"${call.name}"` : call.name;
  const terms = operands().map((term, index) => coerce(term, wanted[index], user, scope));
  const computed = definition.compile(terms, scope);
  if (computed.constant !== undefined) return computed;
  const named: Computed = {
    ...computed,
    evaluate: (batch, reject) =>
      computed.evaluate(batch, (row, failure) => reject(row, { ...failure, field: failure.field ?? name })),
  };
  return definition.lazy || terms.some((term) => term.constant === undefined) ? named : folded(named);
}

function check(source: string, fields: readonly Field[], scope: Scope): Term {
  const isTextField = (syntax: Syntax) =>
    syntax.kind === "field" && fields[findField(fields, syntax.text)]?.type === "text";
  const visit = (syntax: Syntax, depth: number, beside?: Syntax[]): Term => {
    const { range } = syntax;
    if (depth > DEEPEST) throw tooDeep(range);
    const shown = source.slice(range[0], Math.min(range[1], range[0] + SHOWN_CHARACTERS)).replace(/\s+/g, " ");
    const place = { name: range[1] - range[0] > SHOWN_CHARACTERS ? `${shown}…` : shown, range };
    switch (syntax.kind) {
      case "call": {
        let terms: Term[] = [];
        const operands = () => (terms = syntax.operands.map((operand) => visit(operand, depth + 1, syntax.operands)));
        const made = checked(place, () => compileCall(syntax, place.name, operands, scope));
        // Numbers that are held as text still are once they have been trimmed, or picked among others.
        const mayBeNumber = made.type === "text" && terms.some((term) => term.mayBeNumber);
        return { ...made, ...place, written: undefined, ...(mayBeNumber && { mayBeNumber }) };
      }
      case "field": {
        const index = findField(fields, syntax.text);
        if (index < 0)
          throw new ExpressionError(noSuchField(syntax.text, fields, beside?.some(isTextField) ?? true), range);
        return { ...fields[index], range, evaluate: (batch) => batch.column(index) };
      }
      case "number":
        return { ...numberOf(syntax.text), ...place };
      case "keyword":
        if (syntax.text === "null") return { ...constantOf("text", null), ...place, written: "null" };
        return { ...constantOf("boolean", syntax.text === "true"), ...place };
      default: {
        const text = checked(place, () => scope.environment.expand(syntax.text));
        return { ...constantOf("text", text), ...place, written: syntax.kind };
      }
    }
  };
  return visit(parse(source), 0);
}

/**
 * Checks an expression against the fields that it will be given, and throws a `SettingError` with the characters at
 * fault. `finish` may convert the result. A row that fails is rejected once, and its value is of no use.
 */
export function compileExpression(
  text: string,
  fields: readonly Field[],
  scope: Scope,
  setting: SettingPath,
  finish = (term: Term) => term,
): Term {
  try {
    const term = finish(check(text, fields, scope));
    return { ...term, evaluate: (batch, reject) => term.evaluate(batch, firstFailures(reject)) };
  } catch (error) {
    throw new SettingError(setting, messageOf(error), error instanceof ExpressionError ? error.range : undefined);
  }
}

/** An expression that must be true or false. Its column has 1 for each row where it is true. */
export function compileCondition(text: string, fields: readonly Field[], scope: Scope, setting: SettingPath): Term {
  return compileExpression(text, fields, scope, setting, (term) => coerce(term, "boolean", "A condition", scope));
}

/** An incoming field, for a step that has a field picker in place of an expression. */
export function fieldTerm(
  name: string,
  context: Pick<PlanContext, "field" | "input" | "inputs">,
  setting: SettingPath | string,
  port?: string,
): Term {
  const index = context.field(name, setting, port);
  return {
    ...(port ? context.inputs[port] : context.input)[index],
    range: [0, 0],
    evaluate: (batch) => batch.column(index),
  };
}

/** A value that was typed into a setting. Like text in quotes, it takes the type of what it meets. */
export function typedValue(text: string | undefined): Term {
  const name = text === undefined ? "null" : `"${text}"`;
  return { ...constantOf("text", text ?? null), name, range: [0, 0], written: text === undefined ? "null" : "text" };
}
