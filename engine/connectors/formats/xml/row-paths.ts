import type { Level } from "./xml-paths.ts";
import { elementsAt, looksAround, NAME } from "./xml-paths.ts";
import type { TreeNode } from "./xml-tree.ts";
import { compilePredicate, compileXPath } from "./xpath.ts";

const QUOTED = String.raw`'[^']*'|"[^"]*"`;
const PREDICATE = String.raw`\[(?:${QUOTED}|\[(?:${QUOTED}|[^[\]'"])*\]|[^[\]'"])+\]`;
const STEP = String.raw`(${NAME}|\*)((?:${PREDICATE})*)`;
const STEPS = new RegExp(`^/{0,2}${STEP}(?:/${STEP})*$`, "u");
const NAMES = new RegExp(String.raw`^/?(?:${NAME}|\*)(?:/(?:${NAME}|\*))*$`, "u");
/** What a predicate may be made of if an element's start tag decides it. */
const OF_START_TAG = new RegExp(
  String.raw`@(?:${NAME}|\*)|\b(?:position|name|local-name|true|false)\(\)|${NAME}\((?!\s*\))|\b(?:and|or|div|mod)\b|\d+(?:\.\d+)?|[\s()'=!<>,+-]`,
  "gu",
);

export interface RowPath {
  /** Its levels, if it leads down from the top by names. Paths that differ in their last name, as in `/a/b | /a/c`, count as one. */
  levels?: Level[];
  /** The levels after its `//`, if it starts with that. */
  anywhere?: Level[];
  /** Takes the document or, for a path that starts anywhere, the parent of an element. */
  select(node: TreeNode): TreeNode[];
}

const withoutTexts = (predicate: string) => predicate.replace(new RegExp(QUOTED, "g"), "''");

/** Undefined if a predicate needs more than the element and its position. */
function levelOf(name: string, spelt: string): Level | undefined {
  const predicates = Array.from(spelt.matchAll(new RegExp(PREDICATE, "gu")), ([whole]) => whole.slice(1, -1));
  if (predicates.length === 0) return { names: [name] };
  const bare = predicates.map(withoutTexts);
  if (bare.some((each) => looksAround(each) || /\blast\s*\(|[-*]\//.test(each))) return undefined;
  const tests = predicates.map((predicate) => {
    const test = compilePredicate(predicate);
    const counts = new WeakMap<TreeNode, number>();
    return (element: TreeNode) => {
      const position = (counts.get(element.parentNode!) ?? 0) + 1;
      counts.set(element.parentNode!, position);
      return test(element, position);
    };
  });
  return {
    names: [name],
    test: (element) => tests.every((test) => test(element)),
    testsContent: bare.some((each) => each.replace(OF_START_TAG, "") !== ""),
  };
}

/** The elements that the levels lead to from a node or anything within it, in the document's order. */
function elementsWithin(node: TreeNode, levels: Level[]): TreeNode[] {
  const found: TreeNode[] = [];
  function visit(parent: TreeNode): void {
    elementsAt(parent, levels, Infinity, 0, found);
    for (let child = parent.firstChild; child; child = child.nextSibling) if (child.firstChild) visit(child);
  }
  visit(node);
  return found.sort((one, other) => one.order - other.order);
}

function levelsOfChoices(path: string): Level[] | undefined {
  const choices = path.split("|").map((choice) => choice.trim());
  const parts = choices.map((choice) => choice.split("/").filter(Boolean));
  const haveOneParent = new Set(parts.map((names) => names.slice(0, -1).join("/"))).size === 1;
  if (!haveOneParent || !choices.every((choice) => NAMES.test(choice))) return undefined;
  return parts[0].map((_, depth) => {
    const names = [...new Set(parts.map((each) => each[depth]))];
    return { names: names.includes("*") ? ["*"] : names };
  });
}

function levelsOfSteps(path: string): Level[] | undefined {
  if (!STEPS.test(path)) return undefined;
  const levels = Array.from(path.matchAll(new RegExp(STEP, "gu")), ([, name, predicates]) => levelOf(name, predicates));
  return levels.every((level) => level !== undefined) ? levels : undefined;
}

export function rowPath(given: string): RowPath {
  const path = given.trim().replace(/(?<=.)\/$/, "");
  const plain = levelsOfChoices(path);
  // Any other path is compiled whole, so that a fault in it is told of the whole.
  const evaluate = plain ? undefined : compileXPath(path);
  const levels = plain ?? levelsOfSteps(path);
  if (!levels) return { select: (document) => evaluate!(document).toArray?.() ?? [] };
  if (path.startsWith("//")) return { anywhere: levels, select: (node) => elementsWithin(node, levels) };
  return { levels, select: (document) => elementsAt(document, levels) };
}
