import type { Literal } from "acorn";
import { findName, hasWord } from "../../../shared/names.ts";
import type { Edit, Node, ParsedScript, Reference } from "./syntax.ts";
import { eachNode, edited, isVariableName, parses } from "./syntax.ts";

/** What the calls of a built-in function are given at one place. */
function argumentsOf({ references }: ParsedScript, called: string, place: number): Node[] {
  return references.flatMap((reference) =>
    reference.node.name === called ? (callOf(reference)?.arguments[place] ?? []) : [],
  );
}

function callOf({ node, ancestors }: Reference) {
  const parent = ancestors.at(-1);
  return parent?.type === "CallExpression" && parent.callee === node ? parent : undefined;
}

const isText = (node: Node): node is Literal => node.type === "Literal" && typeof node.value === "string";

/** The names in calls such as `field("unit price")`. */
const quotedFields = (script: ParsedScript): Literal[] => argumentsOf(script, "field", 0).filter(isText);

/** The fields, built-ins and variables of its own that a script names. None if it does not parse. */
export const variablesUsed = (text: string) => parses(text)?.references.map(({ node }) => node.name) ?? [];

/** Whether a script may read one of these fields in a way that renaming cannot follow. */
export function mayLookUp(text: string, names: string[]): boolean {
  const script = parses(text);
  if (!script) return false;
  const calls = (...functions: string[]) => script.references.some(({ node }) => functions.includes(node.name));
  if (calls("getInputRowMeta", "getOutputRowMeta", "eval") || !argumentsOf(script, "field", 0).every(isText))
    return true;
  const followed: Node[] = quotedNames(script);
  let reachesByKey = calls("addRow", "globalThis");
  let hasKey = false;
  eachNode(script.program, (node) => {
    reachesByKey ||= node.type === "ThisExpression";
    const key = node.type === "Property" ? node.key : node.type === "MemberExpression" ? node.property : node;
    const name = isText(key) ? String(key.value) : key !== node && key.type === "Identifier" ? key.name : undefined;
    hasKey ||= !followed.includes(key) && findName(names, name) !== undefined;
  });
  return reachesByKey && hasKey;
}

const quotedNames = (script: ParsedScript) => [
  ...quotedFields(script),
  ...argumentsOf(script, "rejectRow", 1).filter(isText),
];

function renameIn(script: ParsedScript, names: Map<string, string>, kept: string[]): string {
  const edits = quotedNames(script).flatMap(({ value, start, end }): Edit[] => {
    const from = findName([...names.keys()], String(value));
    return from === undefined ? [] : [[start, end, JSON.stringify(names.get(from))]];
  });
  for (const reference of script.references) {
    const { name, start, end } = reference.node;
    const to = names.get(name);
    if (to === undefined || kept.includes(name) || callOf(reference)) continue;
    const isTaken = kept.includes(to) || hasWord(script.text.replaceAll(/\.\w+/g, ""), to);
    const spelt = isVariableName(to) && !isTaken ? to : `field(${JSON.stringify(to)})`;
    const parent = reference.ancestors.at(-1);
    edits.push([start, end, parent?.type === "Property" && parent.shorthand ? `${name}: ${spelt}` : spelt]);
  }
  return edited(script.text, edits);
}

/**
 * Follows fields' new names in the scripts of one step, of which the first runs for each row. A variable that a script
 * assigns to, or that is `read` afterwards, keeps its name. A script that does not parse is left as it is.
 */
export function renameInScripts(texts: string[], names: Map<string, string>, read: string[] = []): string[] {
  const scripts = texts.map((text) => parses(text));
  const written = scripts.flatMap((script) => script?.references.filter(({ writes }) => writes) ?? []);
  const kept = [...names.keys()].filter(
    (name) => written.some(({ node }) => node.name === name) || (read.includes(name) && isVariableName(name)),
  );
  const declarations = kept.map((name) => `var ${name} = field(${JSON.stringify(names.get(name))});\n`).join("");
  return scripts.map((script, index) =>
    script ? (index === 0 ? declarations : "") + renameIn(script, names, kept) : texts[index],
  );
}
