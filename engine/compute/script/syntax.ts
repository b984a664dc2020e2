import type * as acorn from "acorn";
import type * as acornWalk from "acorn-walk";
import { onFirstUse } from "../../base/on-first-use.ts";

export type Node = acorn.AnyNode;
export type Range = [from: number, to: number];

export const parser = onFirstUse<typeof acorn>("acorn");
export const walker = onFirstUse<typeof acornWalk>("acorn-walk");

/** A use of a name that no function or block of the script declares: a field, a built-in or a script's variable. */
export interface Reference {
  node: acorn.Identifier;
  /** From the program down to the node's parent. */
  ancestors: Node[];
  /** It is declared or assigned to here. */
  writes: boolean;
}

export interface ParsedScript {
  text: string;
  program: acorn.Program;
  references: Reference[];
}

export class ScriptSyntaxError extends Error {
  readonly range: Range;

  constructor(message: string, range: Range) {
    super(message);
    this.range = range;
  }
}

export const isFunction = ({ type }: Node) => type.includes("Function");
export const isVariableName = (name: string) =>
  /^[\p{ID_Start}$_][\p{ID_Continue}$]*$/u.test(name) && parses(`var ${name}`) !== undefined;

/** Calls `visit` for each node, after those within it. */
export function eachNode(root: Node, visit: (node: Node, ancestors: Node[]) => void): void {
  walker().fullAncestor(root, (node, _state, path) => visit(node, path.slice(0, -1)));
}

function namesIn(pattern: Node | null | undefined): string[] {
  if (pattern?.type === "Identifier") return [pattern.name];
  if (pattern?.type === "ArrayPattern") return pattern.elements.flatMap(namesIn);
  if (pattern?.type === "ObjectPattern") return pattern.properties.flatMap(namesIn);
  if (pattern?.type === "Property") return namesIn(pattern.value);
  if (pattern?.type === "RestElement") return namesIn(pattern.argument);
  return pattern?.type === "AssignmentPattern" ? namesIn(pattern.left) : [];
}

export const declaredBy = ({ declarations }: acorn.VariableDeclaration) =>
  declarations.flatMap(({ id }) => namesIn(id));

const isBlock = (node: Node) => /^(Block|For|ForIn|ForOf|Switch)Statement$/.test(node.type);

/** By function or block, the names that it declares. */
function innerScopes(program: acorn.Program): Map<Node, string[]> {
  const scopes = new Map<Node, string[]>();
  const declare = (scope: Node | undefined, names: string[]) =>
    scope && scopes.set(scope, [...(scopes.get(scope) ?? []), ...names]);
  eachNode(program, (node, ancestors) => {
    if (node.type === "VariableDeclaration")
      declare(ancestors.findLast(node.kind === "var" ? isFunction : isBlock), declaredBy(node));
    if (node.type === "FunctionDeclaration") declare(ancestors.findLast(isFunction), namesIn(node.id));
    if (node.type === "ClassDeclaration") declare(ancestors.findLast(isBlock), namesIn(node.id));
    if (node.type === "FunctionExpression" || node.type === "ClassExpression") declare(node, namesIn(node.id));
    if (node.type === "CatchClause") declare(node, namesIn(node.param));
    if ("params" in node) declare(node, ["arguments", ...node.params.flatMap(namesIn)]);
  });
  return scopes;
}

function parseProgram(text: string): acorn.Program {
  try {
    return parser().parse(text, { ecmaVersion: 2023, locations: true });
  } catch (error) {
    const {
      message,
      pos = 0,
      raisedAt = 0,
      loc,
    } = error as Error & { pos?: number; raisedAt?: number; loc?: acorn.Position };
    const from = Math.max(0, Math.min(pos, text.length - 1));
    throw new ScriptSyntaxError(`line ${loc?.line ?? 1}: ${message.replace(/ \(\d+:\d+\)$/, "")}`, [
      from,
      Math.max(raisedAt, from + 1),
    ]);
  }
}

/** Throws `ScriptSyntaxError`. */
export function parseScript(text: string): ParsedScript {
  const program = parseProgram(text);
  const scopes = innerScopes(program);
  const references: Reference[] = [];
  const noting = (assigned: boolean) => (node: acorn.Identifier, _state: unknown, path: Node[]) => {
    if (path.some((scope) => scopes.get(scope)?.includes(node.name))) return;
    const parent = path.at(-2)!;
    const loopsOver = (parent.type === "ForInStatement" || parent.type === "ForOfStatement") && parent.left === node;
    references.push({
      node,
      ancestors: path.slice(0, -1),
      writes: assigned || loopsOver || parent.type === "UpdateExpression",
    });
  };
  walker().ancestor(program, {
    Identifier: noting(false),
    VariablePattern: noting(true),
  } as acornWalk.AncestorVisitors<unknown>);
  return { text, program, references };
}

/** For the designer, where a script is often half written. */
export function parses(text: string): ParsedScript | undefined {
  try {
    return parseScript(text);
  } catch {
    return undefined;
  }
}

export type Edit = [from: number, to: number, text: string];

/** Edits may not overlap. Insertions at one place keep their order. */
export function edited(text: string, edits: Edit[]): string {
  let at = 0;
  let result = "";
  for (const [from, to, replacement] of edits.toSorted((a, b) => a[0] - b[0] || a[1] - b[1])) {
    result += text.slice(at, from) + replacement;
    at = to;
  }
  return result + text.slice(at);
}
