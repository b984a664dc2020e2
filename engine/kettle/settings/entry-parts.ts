import { filePath, stampOf } from "../mapping/files.ts";
import type { MappingContext } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";

/** `argument0`, `argument1`… up to the last that is not empty. */
export function numberedArguments(node: XmlNode): string[] {
  const given: string[] = [];
  for (let tag; (tag = node.child(`argument${given.length}`));) given.push(tag.content);
  return given.slice(0, given.findLastIndex(Boolean) + 1);
}

/** One of an entry's `files`, from the tags of its path, its pattern and its exceptions. */
export function chosenFiles(
  node: XmlNode,
  context: MappingContext,
  path: string[],
  match: string[] = [],
  except: string[] = [],
) {
  return { path: filePath(node.text(...path), context), match: node.text(...match), except: node.text(...except) };
}

/** Unlike steps, entries put milliseconds in a file's name. */
export const entryStamp = (node: XmlNode) => stampOf(node, "_HHmmssSSS");

export function stampBeforeEnding(node: XmlNode, context: MappingContext): string | undefined {
  const stamp = entryStamp(node);
  if (stamp && !node.flag("AddDateBeforeExtension")) context.differs("The date goes before the name's ending");
  return stamp;
}

/** An entry's `existing`. Kettle makes a name unique with the time. */
export function ifTaken(existing: string | undefined, context: MappingContext): string | undefined {
  if (existing === "number") context.differs("A name that is taken gets a number, not the time");
  return existing;
}

/** Of the Mail entry or step. It applies whether or not they sign in. */
export function mailSecurity(node: XmlNode): "starttls" | "tls" | "none" {
  if (!node.flag("use_secure_auth")) return "none";
  return node.text("secureconnectiontype")?.startsWith("TLS") ? "starttls" : "tls";
}

/** Reports each of these options that is on, or filled in. */
export function refuseOptions(node: XmlNode, context: MappingContext, options: Record<string, string>): void {
  for (const [tag, option] of Object.entries(options)) {
    const text = node.text(tag)?.trim();
    if (text && !/^(n|f|false)$/i.test(text)) context.unsupported(`${option} is not supported`);
  }
}

/** The entries that copy and fetch files may be content with some errors. Samovar's stop at the first. */
export function noteSuccessCondition(node: XmlNode, context: MappingContext): void {
  const condition = node.text("success_condition") ?? "";
  if (/errors_less/.test(condition)) context.differs("It fails at the first file that fails");
}

/** "At least x files": the `atLeast` of an entry. */
export const leastFiles = (node: XmlNode) =>
  /at_least/.test(node.text("success_condition") ?? "")
    ? node.text("nr_limit", "nr_errors_less_than", "nr_limit_success")
    : undefined;

/** `schema.table`, or the table alone. */
export const tableOf = (node: XmlNode, tag: string) =>
  [node.text("schemaname"), node.text(tag)].filter(Boolean).join(".") || undefined;
