// Which methods the object before a call's dot has, where a script's text says what it is.
import type { Node, ParsedScript } from "../../compute/script/syntax.ts";
import { eachNode } from "../../compute/script/syntax.ts";

export function methodsOf(object: unknown): string[] {
  if (Object(object) !== object) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(object));
  const methods = own.filter(([, { value }]) => typeof value === "function").map(([name]) => name);
  return [...methods, ...methodsOf(Object.getPrototypeOf(object))];
}

export interface Examples {
  text: unknown;
  /** What a function or class of this name gives, as in `java.util.Calendar.getInstance`, if that is known. */
  resultOf(name: string): unknown;
}

/** `a.b.c` as it is written, or nothing for any other expression. */
function dottedName(node: Node): string | undefined {
  if (node.type === "Identifier") return node.name;
  if (node.type !== "MemberExpression" || node.computed) return undefined;
  const start = dottedName(node.object);
  return start && `${start}.${dottedName(node.property)}`;
}

const keyOf = (key: Node) => String(Reflect.get(key, "name") ?? Reflect.get(key, "value"));

/** By name, in any scope, all that is given to each variable. An unknown value is undefined. */
function assignmentsIn(scripts: ParsedScript[]) {
  const values = new Map<string, (Node | undefined)[]>();
  const initialised = new Set<string>();
  const addedMembers = new Set<string>();
  function give(target: Node | null | undefined, value?: Node): void {
    if (target?.type === "Identifier") values.set(target.name, [...(values.get(target.name) ?? []), value]);
    else if (target?.type === "MemberExpression") addedMembers.add(keyOf(target.property));
  }
  for (const { program } of scripts) {
    eachNode(program, (node, ancestors) => {
      if (node.type === "VariableDeclarator" && node.init) {
        give(node.id, node.init);
        initialised.add(keyOf(node.id));
      }
      if (node.type === "VariableDeclarator" && /^For(In|Of)/.test(ancestors.at(-2)?.type ?? "")) give(node.id);
      if (node.type === "AssignmentExpression") give(node.left, node.operator === "=" ? node.right : undefined);
      if (node.type === "ForInStatement" || node.type === "ForOfStatement") give(node.left);
      if (node.type === "FunctionDeclaration") give(node.id);
      if (node.type === "CatchClause") give(node.param);
      if ("params" in node) for (const parameter of node.params) give(parameter);
    });
  }
  return { values, initialised, addedMembers };
}

/** Gives a test of whether an expression has a method. Its answer is undefined where the scripts do not say. */
export function methodTest(scripts: ParsedScript[], examples: Examples) {
  const { values, initialised, addedMembers } = assignmentsIn(scripts);

  function ofVariable(name: string, seen: string[]): string[] | undefined {
    // One that starts with no value may be a field.
    if (!initialised.has(name) || seen.includes(name)) return undefined;
    const given = values.get(name)!.filter((value) => !(value?.type === "Literal" && value.value === null));
    const lists = given.map((value) => value && methodsAt(value, [...seen, name]));
    return lists.length > 0 && lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  }

  function ofCall(callee: Node, seen: string[]): string[] | undefined {
    const name = dottedName(callee) ?? "";
    const own = values.get(name.split(".")[0]);
    if (!own) {
      const example = examples.resultOf(name);
      return example === undefined ? undefined : methodsOf(example);
    }
    const [maker] = own;
    const isMaker = own.length === 1 && values.has(name) && maker?.type === "ArrowFunctionExpression";
    return isMaker && !seen.includes(name) ? methodsAt(maker.body, [...seen, name]) : undefined;
  }

  function methodsAt(node: Node, seen: string[]): string[] | undefined {
    if (node.type === "Identifier") return ofVariable(node.name, seen);
    if (node.type === "CallExpression" || node.type === "NewExpression") return ofCall(node.callee, seen);
    if (node.type === "Literal" && typeof node.value === "string") return methodsOf(examples.text);
    if (node.type === "ArrayExpression") return methodsOf([]);
    if (node.type !== "ObjectExpression") return undefined;
    const keys = node.properties.map((each) => (each.type === "Property" && !each.computed ? keyOf(each.key) : null));
    return keys.every((key) => key !== null) ? [...keys, ...methodsOf({})] : undefined;
  }

  return (receiver: Node, method: string): boolean | undefined =>
    addedMembers.has(method) || methodsAt(receiver, [])?.includes(method);
}
