/* A decimal that was only detected may be a code, and JavaScript's numbers make `1.1` and `1.10` one. */
import type { Field } from "../../../shared/fields.ts";
import { isNumeric } from "../../../shared/fields.ts";
import type { Node, Reference } from "./syntax.ts";

type Use = "text" | "number" | "moved" | "unclear";

const NUMBER_CALLS = /^(Number|parseFloat|decimal|Math|round|floor|ceil|abs|num2str|isNaN)$/;

function kindOf(node: Node, input: Field[]): Use {
  if (node.type === "TemplateLiteral") return "text";
  if (node.type === "Literal")
    return typeof node.value === "string" ? "text" : node.value === null ? "moved" : "number";
  if (node.type === "Identifier") {
    const field = input.find(({ name }) => name === node.name);
    return field?.type === "text" ? "text" : field && isNumeric(field.type) ? "number" : "unclear";
  }
  if (node.type !== "BinaryExpression") return "unclear";
  if (node.operator !== "+") return "number";
  const sides = [node.left, node.right].map((side) => kindOf(side, input));
  return sides.includes("text") ? "text" : sides.includes("unclear") ? "unclear" : "number";
}

const nameOf = (node: Node): string =>
  node.type === "MemberExpression" ? nameOf(node.object) : node.type === "Identifier" ? node.name : "";

function roleOf({ node, ancestors }: Reference, input: Field[]): Use {
  const parent = ancestors.at(-1)!;
  switch (parent.type) {
    case "TemplateLiteral":
      return "text";
    case "UpdateExpression":
    case "UnaryExpression":
      return "number";
    case "BinaryExpression": {
      if (!/^(\+|[=!]==?)$/.test(parent.operator)) return "number";
      const other = kindOf(parent.left === node ? parent.right : parent.left, input);
      // To match a code with another field, it must be told from its like.
      const isMatched =
        parent.operator !== "+" && [parent.left, parent.right].every(({ type }) => type === "Identifier");
      return isMatched && other === "number" ? "unclear" : other;
    }
    case "AssignmentExpression":
      if (parent.operator !== "=") return parent.operator === "+=" ? "unclear" : "number";
      return parent.left === node || (parent.left.type === "Identifier" && parent.left.name === node.name)
        ? "moved"
        : "unclear";
    case "MemberExpression":
      if (parent.property === node) return "text";
      return nameOf(parent.property) === "toFixed" ? "number" : "unclear";
    case "CallExpression":
      return nameOf(parent.callee) === "String"
        ? "text"
        : NUMBER_CALLS.test(nameOf(parent.callee))
          ? "number"
          : "unclear";
    case "Property": {
      const call = ancestors.at(-3);
      return parent.shorthand && call?.type === "CallExpression" && nameOf(call.callee) === "addRow"
        ? "moved"
        : "unclear";
    }
    default:
      return "unclear";
  }
}

/**
 * What a script is given of a code: its `text` where it uses only that, and else the number. That is `checked` unless the
 * script only calculates with it or moves it.
 */
export function codeVariable(name: string, references: Reference[], input: Field[]): "text" | "checked" | undefined {
  const uses = new Set(references.filter(({ node }) => node.name === name).map((each) => roleOf(each, input)));
  if (uses.has("unclear") || (uses.has("text") && uses.has("number"))) return "checked";
  return uses.has("text") ? "text" : undefined;
}
