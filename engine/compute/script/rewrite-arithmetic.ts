import type { Edit, Node } from "./syntax.ts";

const CALCULATING = /^(?:[-+*/%]|\*\*)$/;
const COMPARING = /^(?:[<>]=?|[=!]==?)$/;
const MATH_FUNCTIONS = ["abs", "round", "floor", "ceil", "trunc", "min", "max", "pow"];
const TELLING_NUMBERS = ["Number.isFinite", "Number.isInteger", "JSON.stringify"];
const BEFORE_TOKEN = /(?:[\s)]|\/\/.*|\/\*[^]*?\*\/)*/y;

const call = (spelling: string) => ` $_exact["${spelling}"](`;

/** Replaces the first token after an operand, past its closing brackets and any comments. */
function tokenAfter(text: string, { end }: Node, length: number, replacement: string): Edit {
  BEFORE_TOKEN.lastIndex = end;
  const at = end + BEFORE_TOKEN.exec(text)![0].length;
  return [at, at + length, replacement];
}

/** Whether an operation is JavaScript's own whatever the rows hold: it has a float field, or compares with no number. */
function staysNative(node: Node & { type: "BinaryExpression" }, floats: Set<Node>): boolean {
  const isNoNumber = (side: Node) => side.type === "Literal" && typeof side.value !== "number";
  const sides = [node.left, node.right];
  return sides.some((side) => floats.has(side)) || (COMPARING.test(node.operator) && sides.some(isNoNumber));
}

/** Turns `owner.key` or `owner[key]` into two arguments. */
function memberAsArguments(text: string, member: Node & { type: "MemberExpression" }): Edit[] {
  const { object, property, computed, end } = member;
  if (computed) return [tokenAfter(text, object, 1, ",("), [end - 1, end, ")"]];
  return [tokenAfter(text, object, 1, ","), [property.start, end, `"${text.slice(property.start, end)}"`]];
}

function updateEdits(text: string, node: Node & { type: "AssignmentExpression" | "UpdateExpression" }): Edit[] {
  const counts = node.type === "UpdateExpression";
  const [target, spelling] = counts ? [node.argument, node.operator] : [node.left, node.operator.slice(0, -1)];
  if (!counts && !CALCULATING.test(spelling)) return [];
  const prefix = counts && node.prefix;
  const postfix = counts && !node.prefix;
  const { start, end } = node;
  const opening = (inserted: string): Edit => [start, prefix ? start + 2 : start, inserted];
  const middle = (inserted: string): Edit =>
    prefix ? [end, end, `)${inserted.slice(1)}`] : tokenAfter(text, target, node.operator.length, inserted);
  if (target.type === "Identifier") {
    const assigned = `${target.name} =${call(spelling)}${target.name}`;
    if (!counts) return [middle(`=${call(spelling)}${target.name},`), [end, end, ")"]];
    const lines = text.slice(start, end).replace(/[^\n]/g, "");
    return [[start, end, `${call("first")}${postfix ? `${target.name},` : ""}${assigned})${lines})`]];
  }
  const isPlain = target.type === "MemberExpression" && target.object.type !== "Super";
  const inBrackets = prefix ? target.end < end : target.start > start;
  if (!isPlain || inBrackets || target.property.type === "PrivateIdentifier") return [];
  const parts = [opening(`${call("update")}"${spelling}", ${postfix},`), ...memberAsArguments(text, target)];
  return counts ? [...parts, middle(")()")] : [...parts, middle(")("), [end, end, ")"]];
}

/** Whether a node can give a number with more digits than its operands had. */
export const calculates = (node: Node, floats: Set<Node>) =>
  node.type === "BinaryExpression"
    ? CALCULATING.test(node.operator) && !staysNative(node, floats)
    : node.type === "AssignmentExpression" && CALCULATING.test(node.operator.slice(0, -1));

/** The edits that make one node call `exactArithmetic`. `floats` are the uses of float fields. */
export function arithmeticEdits(text: string, node: Node, floats: Set<Node>): Edit[] {
  const { start, end } = node;
  if (node.type === "AssignmentExpression" || node.type === "UpdateExpression") return updateEdits(text, node);
  if (node.type === "UnaryExpression" && node.operator === "-" && node.argument.type !== "Literal") {
    return [
      [start, start + 1, call("negate")],
      [end, end, ")"],
    ];
  }
  if (node.type === "UnaryExpression" && node.operator === "typeof") {
    // Only `typeof` itself may be given a name that is not declared.
    const guard = node.argument.type === "Identifier" ? `typeof ${node.argument.name}==="undefined"?void 0:` : "";
    return [
      [start, start + "typeof".length, call("typeof") + guard],
      [end, end, ")"],
    ];
  }
  if (node.type === "MemberExpression") {
    const name = text.slice(start, end);
    return TELLING_NUMBERS.includes(name) ? [[start, end, `$_exact.${name.split(".")[1]}`]] : [];
  }
  if (node.type === "CallExpression") {
    const { callee } = node;
    const name = MATH_FUNCTIONS.find((each) => text.slice(callee.start, callee.end) === `Math.${each}`);
    return name ? [[callee.start, callee.end, `$_exact.${name}`]] : [];
  }
  if (node.type !== "BinaryExpression" || staysNative(node, floats)) return [];
  if (!CALCULATING.test(node.operator) && !COMPARING.test(node.operator)) return [];
  return [[start, start, call(node.operator)], tokenAfter(text, node.left, node.operator.length, ","), [end, end, ")"]];
}
