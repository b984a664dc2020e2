// Where a script gives another answer in Kettle, by a fault that Samovar does not copy. Most come from Kettle handing a
// script each field as an object, which is equal only to itself, always passes a test, and is ordered as text if a date.
import type { Field } from "../../../shared/fields.ts";
import type { Step } from "../../../shared/flow.ts";
import { otherGlobals } from "../../compute/script/globals.ts";
import { builtIns } from "../../compute/script/reference.ts";
import type { Node, ParsedScript } from "../../compute/script/syntax.ts";
import { eachNode, parseScript } from "../../compute/script/syntax.ts";
import { javaLibrary } from "../script/languages.ts";
import type { StatedTypes } from "./stated-types.ts";

/** The type of the field that an expression gives as it came, `unknown` if no step states it, or else undefined. */
type FieldTypeOf = (node: Node | null | undefined) => string | undefined;

function calledName(node: Node | null | undefined): string {
  if (node?.type !== "CallExpression" && node?.type !== "NewExpression") return "";
  const { callee } = node;
  if (callee.type === "Identifier") return callee.name;
  return callee.type === "MemberExpression" && callee.property.type === "Identifier" ? `.${callee.property.name}` : "";
}

const GIVES_JAVA_DATE = /^(str2date|dateAdd|truncDate|getNextWorkingDay|getFiscalDate)$/;

const isGlobal = (name: string) =>
  name in globalThis || [...otherGlobals, ...javaLibrary.names, ...builtIns.map((each) => each.name)].includes(name);

/** A name that no script sets is a field. A variable or a parameter that is ever given a field counts as that field. */
function fieldTypes({ program, references }: ParsedScript, others: ParsedScript[], stated: StatedTypes): FieldTypeOf {
  const all = [...references, ...others.flatMap((script) => script.references)];
  const written = new Set(all.filter(({ writes }) => writes).map(({ node }) => node.name));
  const types = new Map<string, string>();
  const typeOf: FieldTypeOf = (node) => {
    if (node?.type === "Identifier") return types.get(node.name);
    return GIVES_JAVA_DATE.test(calledName(node)) ? "datetime" : undefined;
  };
  for (const { name } of references.map(({ node }) => node)) {
    const type = stated.get(name) ?? (written.has(name) || isGlobal(name) ? undefined : "unknown");
    if (type) types.set(name, type);
  }
  const replaced = new Map<string, number>();
  for (const { node, ancestors } of references.filter(({ writes }) => writes)) {
    const outer = ancestors.at(-1)!;
    const given = outer.type === "VariableDeclarator" ? outer.init : (Reflect.get(outer, "right") as Node | undefined);
    const type = /^=?$/.test(Reflect.get(outer, "operator") ?? "") ? typeOf(given) : undefined;
    const isOnEveryPath = ancestors.length === 3;
    if (type) {
      types.set(node.name, type);
      replaced.delete(node.name);
    } else if (given && isOnEveryPath && stated.has(node.name)) replaced.set(node.name, outer.end);
  }
  eachNode(program, (call) => {
    if (call.type !== "CallExpression") return;
    const called = program.body.find(
      (each) => each.type === "FunctionDeclaration" && each.id.name === calledName(call),
    );
    if (called?.type !== "FunctionDeclaration") return;
    called.params.forEach((parameter, at) => {
      const type = typeOf(call.arguments[at]);
      if (type && parameter.type === "Identifier") types.set(parameter.name, type);
    });
  });
  return (node) =>
    node?.type === "Identifier" && node.start > (replaced.get(node.name) ?? Infinity) ? undefined : typeOf(node);
}

/** In compatibility mode a field is a Value, whose methods give text and dates as objects. */
function typesFromValues(ofField: FieldTypeOf): FieldTypeOf {
  return (node) => {
    if (node?.type !== "CallExpression" || node.callee.type !== "MemberExpression") return undefined;
    const type = { ".getString": "java text", ".getDate": "datetime" }[calledName(node)];
    return ofField(node.callee.object) && type;
  };
}

const isNothing = (node: Node) =>
  (node.type === "Literal" && node.value === null) || (node.type === "Identifier" && node.name === "undefined");

function inOperation({ operator, left, right }: Node & { type: "BinaryExpression" }, typeOf: FieldTypeOf) {
  const types = [left, right].map(typeOf);
  const hasField = types.some(Boolean);
  if (/^[=!]==$/.test(operator) && hasField && ![left, right].some(isNothing))
    return `compares a field with ${operator}, by which Kettle never finds it equal`;
  if (/^[=!]=$/.test(operator) && types.every((type) => type && type !== "datetime" && type !== "java text"))
    return `compares two fields with ${operator}, by which Kettle finds them equal only if both are null`;
  if (!/^([<>]=?|-)$/.test(operator)) return undefined;
  const inKettle = operator === "-" ? 'gives the value "not a number"' : "does not go by their time";
  const verb = operator === "-" ? "subtracts" : "compares";
  if (types.includes("datetime") || (hasField && [left, right].map(calledName).includes("Date")))
    return `${verb} two Dates, where Kettle ${inKettle}`;
  const mayBeDates = operator !== "-" && types.every((type) => type === "unknown");
  return mayBeDates ? `${verb} two fields. If they are Dates, Kettle ${inKettle}` : undefined;
}

function inCall(call: Node & { type: "CallExpression" }, typeOf: FieldTypeOf) {
  const name = calledName(call);
  const [first, second, third] = call.arguments as (Node | undefined)[];
  const texts = call.arguments.map((each) => (each.type === "Literal" ? String(each.value).toLowerCase() : ""));
  const searchesList = call.callee.type === "MemberExpression" && call.callee.object.type === "ArrayExpression";
  if ((name === "decode" || (name === ".indexOf" && searchesList)) && typeOf(first))
    return "looks for a field among values, where Kettle never finds it";
  if (name === ".replace" && third) return "gives replace a third argument, which only Kettle takes for flags";
  if (name === "parseInt" && !second)
    return "calls parseInt with no radix, so Kettle reads 010 as 8 and 08 as no number, where Samovar gives 10 and 8";
  if (name === "dateAdd" && texts[1] === "wd" && third?.type !== "Literal")
    return "may go back by working days, where Kettle leaves the date as it is";
  return name === "dateAdd" && texts[1] === "ms"
    ? "adds milliseconds, where Kettle leaves the date as it is"
    : undefined;
}

function isTested(node: Node, outer: Node): boolean {
  if (outer.type === "LogicalExpression") return true;
  return outer.type === "UnaryExpression"
    ? outer.operator === "!"
    : outer.type !== "SwitchCase" && Reflect.get(outer, "test") === node;
}

function inUseOfField(node: Node & { type: "Identifier" }, type: string, ancestors: Node[]) {
  const outer = ancestors.at(-1)!;
  if (outer.type === "UnaryExpression" && outer.operator === "typeof") {
    const around = ancestors.at(-2)!;
    const asksIfDefined = around.type === "BinaryExpression" && Reflect.get(around.right, "value") === "undefined";
    return asksIfDefined ? undefined : `asks for the type of ${node.name}, which is "object" in Kettle`;
  }
  if (isTested(node, outer) && type !== "text" && type !== "datetime")
    return `tests ${node.name}, which Kettle takes for true even if it is false or 0`;
  const calculates = /^[-+*/%]=?$/.test(Reflect.get(outer, "operator") ?? "");
  if (calculates && type === "decimal")
    return `calculates exactly with the BigNumber ${node.name}, where Kettle uses floats`;
  const isRounded = ancestors.some((each) => /^\.?(round|floor|ceil|toFixed)$/.test(calledName(each)));
  return calculates && isRounded && type === "unknown"
    ? `rounds a result of ${node.name}. If that is a BigNumber, the result is exact, where Kettle uses floats`
    : undefined;
}

const takesTime = (node: Node, typeOf: FieldTypeOf) =>
  node.type === "CallExpression" &&
  node.callee.type === "MemberExpression" &&
  calledName(node) === ".getTime" &&
  typeOf(node.callee.object) !== undefined;

function readsDate(made: Node & { type: "NewExpression" }, typeOf: FieldTypeOf): boolean {
  if (calledName(made) !== "Date" || made.arguments.length !== 1) return false;
  const [given] = made.arguments as Node[];
  let hasText = /^(text|java text|unknown)$/.test(typeOf(given) ?? "");
  eachNode(given, (each) => {
    if (each.type === "Literal" && typeof each.value === "string" && each.value.includes("-")) hasText = true;
  });
  return hasText;
}

function reasonAt(node: Node, ancestors: Node[], typeOf: FieldTypeOf): string | undefined {
  const type = typeOf(node);
  if (node.type === "SwitchStatement" && typeOf(node.discriminant))
    return "switches on a field, which matches no case in Kettle";
  if (node.type === "ForInStatement" || calledName(node) === ".keys")
    return "goes through an object's keys. Numeric ones come in numeric order, where Kettle keeps the order of adding";
  if (takesTime(node, typeOf) && !/^([<>]=?|[=!]==?)$/.test(Reflect.get(ancestors.at(-1)!, "operator") ?? ""))
    return "calls getTime, which for a date before 1900 can differ from Kettle's by minutes or days";
  if (node.type === "NewExpression" && readsDate(node, typeOf))
    return "makes a Date of text. A spelling such as 2024-3-5 is read, where Kettle finds it invalid";
  if (node.type === "Identifier") return type && inUseOfField(node, type, ancestors);
  if (node.type === "BinaryExpression") return inOperation(node, typeOf);
  return node.type === "CallExpression" ? inCall(node, typeOf) : undefined;
}

/** The reasons for a JavaScript step, each with the lines that it holds for. */
export function scriptDifferences(step: Step, stated: StatedTypes): string[] {
  const { script, startScript, fields, compatibility } = step.settings;
  const parsed = parseScript(script as string);
  const others = startScript ? [parseScript(startScript as string)] : [];
  const ofField = fieldTypes(parsed, others, stated);
  const typeOf = compatibility ? typesFromValues(ofField) : ofField;
  const lines = new Map<string, Set<number>>();
  const note = ({ loc }: Node, reason?: string) =>
    reason && lines.set(reason, (lines.get(reason) ?? new Set<number>()).add(loc!.start.line));
  eachNode(parsed.program, (node, ancestors) => note(node, reasonAt(node, ancestors, typeOf)));
  const reasons = [...lines].map(
    ([reason, at]) => `On line${at.size > 1 ? "s" : ""} ${[...at].join(", ")}, its script ${reason}`,
  );
  const decimals = ((fields ?? []) as Field[]).filter(({ type }) => type === "decimal").map(({ name }) => name);
  if (decimals.length > 0 && /[-+*/]/.test(parsed.text))
    reasons.push(`Its script calculates ${decimals.join(", ")} exactly, where Kettle keeps a float's last digits`);
  const unstated = ((fields ?? []) as (Field & { incoming?: string })[])
    .filter(({ name, type, incoming }) => type === "float" && incoming !== "keep" && !stated.has(name))
    .map(({ name }) => name);
  if (unstated.length > 0 && /[-+*/]/.test(parsed.text))
    reasons.push(
      `If its script reads a BigNumber, it calculates ${unstated.join(", ")} exactly, where Kettle keeps a float's last digits`,
    );
  return reasons;
}
