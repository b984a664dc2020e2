import { arithmeticEdits } from "./rewrite-arithmetic.ts";
import type { Edit, Node, ParsedScript } from "./syntax.ts";
import { declaredBy, eachNode, edited, isFunction } from "./syntax.ts";

/** `$_place` holds a script's number times this, plus the line of the statement that is running. */
export const LINES_PER_SCRIPT = 100_000;

const statementsOf = (node: Node): Node[] =>
  node.type === "Program" || node.type === "BlockStatement"
    ? node.body
    : node.type === "SwitchCase"
      ? node.consequent
      : [];

const isOuterVar = (node: Node, ancestors: Node[]): node is Node & { type: "VariableDeclaration" } =>
  node.type === "VariableDeclaration" && node.kind === "var" && !ancestors.some(isFunction);

/** The names that a script declares with `var` outside its functions. */
export function outerVariables({ program }: ParsedScript): string[] {
  const names: string[] = [];
  eachNode(program, (node, ancestors) => isOuterVar(node, ancestors) && names.push(...declaredBy(node)));
  return names;
}

export interface Rewriting {
  number: number;
  /** The script becomes a function's body, where `var` would start afresh for each row. */
  dropsVar: boolean;
  /** Text may be wrapped in objects, and must still compare by their text. */
  wrappedText: boolean;
  /** Given if arithmetic is to be exact, with the uses of float fields, for which it is not. */
  floats?: Set<Node>;
}

/** The text to run. Every line keeps its number. */
export function rewrite({ text, program }: ParsedScript, rewriting: Rewriting): string {
  const { number, dropsVar, wrappedText, floats } = rewriting;
  const marks: Edit[] = [];
  const edits: Edit[] = [];
  const unwrap = ({ type, start, end }: Node) =>
    type !== "Literal" && edits.push([start, start, " $_plain(("], [end, end, "))"]);
  eachNode(program, (node, ancestors) => {
    for (const { start, loc, type } of statementsOf(node).filter((each) => !("directive" in each && each.directive))) {
      if (type !== "FunctionDeclaration")
        marks.push([start, start, `;$_place=${number * LINES_PER_SCRIPT + loc!.start.line};`]);
    }
    if (dropsVar && isOuterVar(node, ancestors)) {
      const parent = ancestors.at(-1)!;
      edits.push([node.start, node.start + 3, "left" in parent && parent.left === node ? "" : "0,"]);
    }
    if (wrappedText && node.type === "BinaryExpression" && /^[=!]=/.test(node.operator))
      [node.left, node.right].forEach(unwrap);
    if (wrappedText && node.type === "SwitchStatement") unwrap(node.discriminant);
    if (floats) edits.push(...arithmeticEdits(text, node, floats));
  });
  // At one place, inner brackets close first and outer ones open first.
  const closes = ([, , inserted]: Edit) => inserted.startsWith(")");
  return edited(text, [...edits.filter(closes), ...marks, ...edits.filter((edit) => !closes(edit)).reverse()]);
}
