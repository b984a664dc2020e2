import type { RecursiveVisitors } from "acorn-walk";
import type { Node, ParsedScript } from "./syntax.ts";
import { eachNode, walker } from "./syntax.ts";

/** The variables that are assigned on every path up to this point of the row's script. */
type Assigned = Set<string>;
type Walk = (node: Node, assigned: Assigned, as?: string) => void;

/** Calls of a script's own functions are followed this many times; after that everything counts as carried. */
const MOST_CALLS = 2000;

/**
 * The variables whose value may come from an earlier row: those that are read, in the script or as one of `results`
 * at its end, at a point where this row may not have assigned them. `fresh` are given anew for each row.
 */
export function carriedVariables(
  { program, references }: ParsedScript,
  fresh: string[],
  results: string[],
): Set<string> {
  const outer = new Set<Node>(references.map(({ node }) => node));
  const written = new Set(references.filter(({ writes }) => writes).map(({ node }) => node.name));
  const functions = new Map<string, Node>();
  eachNode(program, (node) => {
    if (node.type === "FunctionDeclaration" && node.id && outer.has(node.id)) functions.set(node.id.name, node);
  });
  const carried = new Set<string>();
  const calling = new Set<Node>();
  let calls = 0;

  function maybe(walk: Walk, assigned: Assigned, ...nodes: (Node | null | undefined)[]): Assigned {
    const inside = new Set(assigned);
    for (const node of nodes) if (node) walk(node, inside);
    return inside;
  }
  function either(walk: Walk, assigned: Assigned, one: Node, other?: Node | null): void {
    const first = maybe(walk, assigned, one);
    const second = maybe(walk, assigned, other);
    for (const name of first) if (second.has(name)) assigned.add(name);
  }
  function enter(node: Node, assigned: Assigned, walk: Walk): void {
    walk(node, new Set(assigned), "Function");
  }
  function overEach(node: Node & { type: "ForInStatement" | "ForOfStatement" }, assigned: Assigned, walk: Walk): void {
    walk(node.right, assigned);
    const inside = new Set(assigned);
    walk(node.left.type === "VariableDeclaration" ? node.left.declarations[0].id : node.left, inside, "Pattern");
    walk(node.body, inside);
  }
  function branch(
    node: Node & { type: "IfStatement" | "ConditionalExpression" },
    assigned: Assigned,
    walk: Walk,
  ): void {
    walk(node.test, assigned);
    either(walk, assigned, node.consequent, node.alternate);
  }

  const visitors: { [Type in Node["type"]]?: (node: Node & { type: Type }, assigned: Assigned, walk: Walk) => void } = {
    Identifier(node, assigned, walk) {
      if (!outer.has(node)) return;
      const called = functions.get(node.name);
      if (written.has(node.name) && !assigned.has(node.name)) carried.add(node.name);
      if (!called || calling.has(called) || calls++ > MOST_CALLS) return;
      calling.add(called);
      enter(called, assigned, walk);
      calling.delete(called);
    },
    VariableDeclaration({ kind, declarations }, assigned, walk) {
      for (const { id, init } of declarations) {
        if (init) walk(init, assigned);
        if (init || kind !== "var") walk(id, assigned, "Pattern");
      }
    },
    AssignmentExpression({ operator, left, right }, assigned, walk) {
      if (operator !== "=") walk(left, assigned);
      walk(right, /^(&&|\|\||\?\?)=/.test(operator) ? new Set(assigned) : assigned);
      if (operator === "=") walk(left, assigned, "Pattern");
    },
    AssignmentPattern({ left, right }, assigned, walk) {
      maybe(walk, assigned, right);
      walk(left, assigned, "Pattern");
    },
    LogicalExpression({ left, right }, assigned, walk) {
      walk(left, assigned);
      maybe(walk, assigned, right);
    },
    ForStatement({ init, test, body, update }, assigned, walk) {
      for (const node of [init, test]) if (node) walk(node, assigned);
      for (const node of [body, update]) maybe(walk, assigned, node);
    },
    SwitchStatement({ discriminant, cases }, assigned, walk) {
      walk(discriminant, assigned);
      for (const { test, consequent } of cases) {
        maybe(walk, assigned, test);
        maybe(walk, assigned, ...consequent);
      }
    },
    TryStatement({ block, handler, finalizer }, assigned, walk) {
      maybe(walk, assigned, finalizer);
      either(walk, assigned, block, handler?.body);
    },
    WhileStatement: ({ test, body }, assigned, walk) => maybe(walk, assigned, test, body),
    DoWhileStatement: ({ test, body }, assigned, walk) => [body, test].map((node) => maybe(walk, assigned, node)),
    LabeledStatement: ({ body }, assigned, walk) => maybe(walk, assigned, body),
    ChainExpression: ({ expression }, assigned, walk) => maybe(walk, assigned, expression),
    ClassBody: ({ body }, assigned, walk) => body.map((member) => maybe(walk, assigned, member)),
    FunctionDeclaration: (node, assigned, walk) => functions.get(node.id!.name) === node || enter(node, assigned, walk),
    FunctionExpression: enter,
    ArrowFunctionExpression: enter,
    ForInStatement: overEach,
    ForOfStatement: overEach,
    IfStatement: branch,
    ConditionalExpression: branch,
  };
  const assign = (node: Node & { type: "Identifier" }, assigned: Assigned) =>
    outer.has(node) && assigned.add(node.name);
  const atEnd = new Set([...fresh, ...functions.keys()]);
  walker().recursive(program, atEnd, { ...visitors, VariablePattern: assign } as RecursiveVisitors<Assigned>);
  for (const name of results) if (written.has(name) && !atEnd.has(name)) carried.add(name);
  return calls > MOST_CALLS ? written : carried;
}
