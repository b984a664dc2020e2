import type { Literal } from "acorn";
import type { Edit, ParsedScript } from "./syntax.ts";
import { edited, isVariableName, parses } from "./syntax.ts";

/** The names in calls such as `field("unit price")`. */
export function quotedFields({ references }: ParsedScript): Literal[] {
  return references.flatMap(({ node, ancestors }) => {
    const call = ancestors.at(-1);
    const name =
      node.name === "field" && call?.type === "CallExpression" && call.callee === node ? call.arguments[0] : undefined;
    return name?.type === "Literal" && typeof name.value === "string" ? [name] : [];
  });
}

/** Follows a field's new name. A script that does not parse is left as it is. */
export function renameInScript(text: string, from: string, to: string): string {
  const script = parses(text);
  if (!script || from === to) return text;
  const quoted = JSON.stringify(to);
  const edits = quotedFields(script).flatMap(({ value, start, end }): Edit[] =>
    value === from ? [[start, end, quoted]] : [],
  );
  const uses = script.references.filter(({ node, ancestors }) => {
    const parent = ancestors.at(-1);
    return node.name === from && !(parent?.type === "CallExpression" && parent.callee === node);
  });
  // An output field may be read from a variable that the script assigns to, so that one keeps its name.
  if (uses.some(({ writes }) => writes)) return `var ${from} = field(${quoted});\n${edited(text, edits)}`;
  const taken = new RegExp(`(?<![\\w$.])${to.replace(/\W/g, "\\$&")}(?![\\w$])`).test(text);
  const spelt = isVariableName(to) && !taken ? to : `field(${quoted})`;
  for (const { node, ancestors } of uses) {
    const parent = ancestors.at(-1);
    edits.push([node.start, node.end, parent?.type === "Property" && parent.shorthand ? `${from}: ${spelt}` : spelt]);
  }
  return edited(text, edits);
}
