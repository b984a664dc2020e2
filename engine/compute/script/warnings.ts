import { runInNewContext } from "node:vm";
import type { Field } from "../../../shared/fields.ts";
import { isNumeric } from "../../../shared/fields.ts";
import { sameName } from "../../../shared/names.ts";
import type { PlanContext } from "../../sdk/step.ts";
import { otherGlobals, statusVariables } from "./globals.ts";
import type { ScriptLibrary } from "./language.ts";
import type { Source } from "./program.ts";
import { namesIn } from "./program.ts";
import { builtIns } from "./reference.ts";
import type { Node } from "./syntax.ts";
import { eachNode } from "./syntax.ts";

/** `words` is text that the script itself spells out. To join a number to that is plainly meant. */
type Kind = "text" | "number" | "words" | undefined;

const TEXT_CALLS =
  /^(trim|[lr]trim|upper|lower|substr|substring|slice|replace|getVariable|getString|toFixed|toUpperCase|toLowerCase)$/;
const NUMBER_CALLS = /^(Number|parseInt|parseFloat|str2num|getNumber|getInteger|round|floor|ceil|abs)$/;

function warnOfJoins(source: Source, input: Field[], { warn }: PlanContext): void {
  const outer = new Set<Node>(source.references.map(({ node }) => node));
  const variables = new Map<string, Kind>(
    input.map(({ name, type }) => [name, type === "text" ? "text" : isNumeric(type) ? "number" : undefined]),
  );
  const kinds = new Map<Node, Kind>();
  const added = (node: Node, left: Kind, right: Kind): Kind => {
    if (left === "words" || right === "words") return "words";
    if (!left || !right || left === right) return left === right ? left : undefined;
    const message = 'This + joins text to a number, so "1" + 2 gives "12". To add them, put Number() around the text';
    warn(message, source.setting, [node.start, node.end]);
    return "words";
  };
  const kindOf = (node: Node): Kind => {
    if (node.type === "Identifier") return outer.has(node) ? variables.get(node.name) : undefined;
    if (node.type === "Literal" && typeof node.value === "string")
      return /^-?\d*\.?\d+$/.test(node.value) ? "text" : "words";
    if (node.type === "Literal") return typeof node.value === "number" ? "number" : undefined;
    if (node.type === "BinaryExpression" && node.operator === "+")
      return added(node, kinds.get(node.left), kinds.get(node.right));
    if (node.type === "BinaryExpression" || node.type === "UnaryExpression")
      return /^[-+*/%]/.test(node.operator) ? "number" : undefined;
    if (node.type === "AssignmentExpression" && node.operator === "+=")
      return added(node, kinds.get(node.left), kinds.get(node.right));
    if (node.type === "AssignmentExpression") return node.operator === "=" ? kinds.get(node.right) : undefined;
    if (node.type !== "CallExpression") return undefined;
    const called = node.callee.type === "MemberExpression" ? node.callee.property : node.callee;
    const name = called.type === "Identifier" ? called.name : "";
    return TEXT_CALLS.test(name) ? "text" : NUMBER_CALLS.test(name) ? "number" : undefined;
  };
  eachNode(source.program, (node) => {
    kinds.set(node, kindOf(node));
    const [target, value] =
      node.type === "VariableDeclarator"
        ? [node.id, node.init]
        : node.type === "AssignmentExpression"
          ? [node.left, node]
          : [];
    if (value && target?.type === "Identifier" && outer.has(target)) variables.set(target.name, kinds.get(value));
  });
}

let standardGlobals: string[] | undefined;

function warnOfUnknownNames(sources: Source[], library: ScriptLibrary, { input, warn }: PlanContext): void {
  const fields = input.map(({ name }) => name);
  const known = new Set([
    ...namesIn(sources, true),
    ...fields,
    ...otherGlobals,
    ...library.names,
    ...builtIns.map(({ name }) => name),
  ]);
  for (const { references, setting } of sources.filter(({ role }) => role !== "library")) {
    for (const { node, ancestors } of references) {
      if (known.has(node.name) || Reflect.get(ancestors.at(-1)!, "operator") === "typeof") continue;
      standardGlobals ??= runInNewContext("Object.getOwnPropertyNames(globalThis)") as string[];
      if (standardGlobals.includes(node.name)) continue;
      known.add(node.name);
      const near = fields.find((name) => sameName(name, node.name));
      warn(`${node.name} is neither a field nor a variable${near ? `. Did you mean ${near}?` : ""}`, setting, [
        node.start,
        node.end,
      ]);
    }
  }
}

/** Points out what is legal JavaScript and seldom what was meant. */
export function warnOfMistakes(
  sources: Source[],
  facts: { open: boolean; carried: Set<string> },
  library: ScriptLibrary,
  context: PlanContext,
): void {
  const named = namesIn(sources);
  for (const source of sources) warnOfJoins(source, context.input, context);
  if (!facts.open && !named.has("importPackage") && !named.has("importClass"))
    warnOfUnknownNames(sources, library, context);
  const [{ references, setting }] = sources;
  const status = references.find(
    ({ node }) => statusVariables.includes(node.name) && facts.carried.has(node.name),
  )?.node;
  const advice = "keeps its value for later rows. Set it for every row, or call skipRow()";
  if (status) context.warn(`${status.name} ${advice}`, setting, [status.start, status.end]);
}
