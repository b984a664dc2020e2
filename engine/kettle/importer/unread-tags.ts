// What makes an import complete: every tag that says something was read, or is known to be harmless.
import type { XmlNode } from "../mapping/xml.ts";
import { dormant, withoutEffect } from "./harmless-tags.ts";

/** How Kettle writes an option that is off, a limit that is not set, and an empty password. */
const OFF = /^(|n|no|f|false|0|0\.0|-1|-|none|encrypted)$/i;

const patterns = new Map<string, RegExp>();

/** Matches `path=text` if one of the list's paths covers it. */
function patternOf(list: string): RegExp {
  if (!patterns.has(list)) {
    const choices = (list.match(/\S+/g) ?? []).map((item) => {
      const [path, values] = item.split("=");
      return path.replaceAll("*", "[^=]*") + (values ? `=(${values})$` : "[/=]");
    });
    patterns.set(list, new RegExp(`^(${choices.join("|")})`, "i"));
  }
  return patterns.get(list)!;
}

/** Whether a setting is switched on or not empty, and is not on a list of harmless ones. */
export const matters = (path: string, text: string, harmless: string) =>
  !OFF.test(text.trim()) && !patternOf(harmless).test(`${path}=${text.trim()}`);

/** Dialogs leave lines with no name behind, whose other tags mean nothing. */
const isBlankLine = ({ children }: XmlNode) =>
  children.some(({ name, content, wasRead }) => wasRead && content === "" && /(^|_)name$/.test(name)) &&
  !children.some(({ content, wasRead }) => wasRead && content !== "");

/** The paths of the tags that matter and that nothing has read. */
export function unreadTags(node: XmlNode, harmless: string): string[] {
  const found = new Set<string>();
  function visit(tag: XmlNode, path: string): void {
    if (tag.children.length === 0 && !tag.wasRead && matters(path, tag.content, harmless)) found.add(path);
    if (isBlankLine(tag)) return;
    for (const child of tag.children) visit(child, `${path}/${child.spelling}`);
  }
  for (const child of node.children) visit(child, child.spelling);
  return [...found];
}

const harmlessByType = new Map<string, string>();
for (const [types, paths] of [...Object.entries(withoutEffect), ...Object.entries(dormant)]) {
  for (const type of new Set(types.toLowerCase().split(" ")))
    harmlessByType.set(type, `${harmlessByType.get(type) ?? ""} ${paths}`);
}

/** The same for a step or entry that was mapped as the type of this id, in small letters. */
export const unreadInStep = (node: XmlNode, id: string) =>
  unreadTags(node, harmlessByType.get("*")! + (harmlessByType.get(id) ?? ""));

export const notCarriedOver = (option: string) => `The option ${option} is not supported`;
