import type { Scalar } from "yaml";
import { formatScalar, loadValue } from "../yaml.ts";
import { isRecord } from "./pairing.ts";
import type { Source } from "./source.ts";
import { isBlockText } from "./source.ts";

/** A value on one line, which may stand anywhere. */
export function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isRecord(value)) return typeof value === "string" ? formatScalar(value) : String(value);
  const pairs = Object.entries(value).map(([key, item]) => `${formatScalar(key)}: ${inline(item)}`);
  return pairs.length > 0 ? `{ ${pairs.join(", ")} }` : "{}";
}

/** The edit made within text that is wrapped over lines. Its place is found by counting what is not white space. */
function spliced(written: string, bodyStart: number, bodyEnd: number, before: string, after: string): string {
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && before[head] === after[head]) head++;
  while (tail < shorter - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const marks = Array.from(written.slice(bodyStart, bodyEnd).matchAll(/\S/g), ({ index }) => bodyStart + index);
  const placeOf = (at: number) => {
    const passed = before.slice(0, at).replaceAll(/\s/g, "").length;
    return /\S/.test(before[at] ?? "") ? marks[passed] : marks[passed - 1] + 1;
  };
  return (
    written.slice(0, placeOf(head)) +
    after.slice(head, after.length - tail) +
    written.slice(placeOf(before.length - tail))
  );
}

/** Block text with the header and indentation that it had. */
function asBlock(written: string, text: string, lineBreak: string): string {
  const [header, ...body] = written.split(/\r?\n/);
  const indent = /^ */.exec(body.find((line) => line.trim()) ?? "")![0];
  const style = text.trimEnd().includes("\n") ? "|" : header[0];
  const lines = text.replace(/\n$/, "").split("\n");
  const spelled = (line: string) => (line === "" ? "" : indent + line);
  return [header.replace(/^\S+/, style + (text.endsWith("\n") ? "" : "-")), ...lines.map(spelled)].join(lineBreak);
}

/** A new value in the style of the one that it replaces, if that style can hold it. `column` is that of its key. */
export function restyled(
  source: Source,
  node: Scalar,
  before: unknown,
  after: unknown,
  column: number,
  inFlow: boolean,
) {
  if (typeof after === "object" && after !== null) return undefined;
  if (typeof after !== "string") return isBlockText(node) ? undefined : inline(after);
  const written = source.slice(node.range![0], source.endOf(node));
  const quotes = Number(node.type!.startsWith("QUOTE"));
  const bodyStart = isBlockText(node) ? written.indexOf("\n") : quotes;
  const isWrapped = written.includes("\n") && node.type !== "BLOCK_LITERAL";
  const candidates = isWrapped ? [spliced(written, bodyStart, written.length - quotes, String(before), after)] : [];
  if (isBlockText(node)) candidates.push(asBlock(written, after, source.lineBreak));
  else if (node.type === "QUOTE_DOUBLE") candidates.push(JSON.stringify(after));
  else if (!/[\r\n]/.test(after)) candidates.push(quotes ? `'${after.replaceAll("'", "''")}'` : after);
  return candidates.find((text) => {
    const expected = JSON.stringify({ key: inFlow ? [after] : after });
    try {
      return JSON.stringify(loadValue(`${" ".repeat(column)}key: ${inFlow ? `[${text}]` : text}\n`)) === expected;
    } catch {
      return false;
    }
  });
}
