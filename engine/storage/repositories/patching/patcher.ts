import type { Node } from "yaml";
import { isAlias, isCollection, isMap, isScalar, isSeq, visit } from "yaml";
import { formatScalar, formatYaml } from "../yaml.ts";
import type { Planned, Values } from "./pairing.ts";
import { isRecord, isSame, planList, planMap } from "./pairing.ts";
import { inline, restyled } from "./scalars.ts";
import type { Collection, Entry, Source } from "./source.ts";
import { isBlockText } from "./source.ts";

interface Splice {
  start: number;
  end: number;
  text: string;
}

/** Where an entry stands. */
interface Place {
  inFlow: boolean;
  /** The key of the collection that holds it. The file's own keys have none. */
  section?: string;
}

/** Writes a file's new value into its text. What has not changed is copied, byte for byte. */
export class Patcher {
  readonly #source: Source;
  readonly #quotesLines: boolean;
  /** What each anchor stands for in the text that has been written so far. */
  readonly #anchors = new Map<string, unknown>();

  /** With `quotesLines`, new text of several lines is quoted, as a block would swallow indented comments below it. */
  constructor(source: Source, quotesLines: boolean) {
    this.#source = source;
    this.#quotesLines = quotesLines;
  }

  patch(values: Values): string {
    const { document, text } = this.#source;
    const splice = this.#collection(document.contents as Collection, values, undefined)!;
    return this.#spliced(0, text.length, [splice]);
  }

  #spliced(start: number, end: number, splices: Splice[]): string {
    let [text, at] = ["", start];
    for (const splice of splices) {
      text += this.#source.slice(at, splice.start) + splice.text;
      at = splice.end;
    }
    return text + this.#source.slice(at, end);
  }

  /** Nothing, if the value is now of another kind or has no entries left. */
  #collection(node: Collection, values: Values, section: string | undefined): Splice | undefined {
    const entries = this.#source.entries(node);
    const { written, before, after } = values;
    let planned: Planned[] = [];
    if (isSeq(node) && Array.isArray(after)) planned = planList(written as unknown[], before, after);
    if (isMap(node) && isRecord(after))
      planned = planMap(
        entries.map(({ key }) => this.#source.nameOf(key)),
        values,
      );
    if (planned.length === 0 || entries.length === 0) return undefined;
    return node.flow ? this.#inBrackets(node, entries, planned) : this.#inLines(entries, planned, section);
  }

  /** Each entry moves with the comments above it. Those of an entry that has gone stay where it was. */
  #inLines(entries: Entry[], planned: Planned[], section: string | undefined): Splice {
    const source = this.#source;
    const first = entries[0].start;
    const indent = " ".repeat(source.column(first));
    const followsDash = !source.startsLine(first);
    const top = section === undefined ? source.lineStart(first) : source.commentsAbove(source.lineStart(first));
    const ends = entries.map(({ end }) => source.nextLine(end));
    const starts = [followsDash ? first : top, ...ends];
    const kept = new Set(planned.map(({ from }) => from));
    const leftFrom = (at: number): string => {
      if (at === entries.length || kept.has(at)) return "";
      const above = source.slice(starts[at], Math.max(starts[at], source.lineStart(entries[at].start)));
      const within = source.comments(entries[at].start, ends[at]).map((line) => indent + line + source.lineBreak);
      return (above.trim() === "" ? "" : above) + within.join("") + leftFrom(at + 1);
    };
    const last = entries.at(-1)!;
    const areBlocks = !last.key && isMap(last.value) && !last.value.flow;
    const place = { inFlow: false, section: areBlocks ? "steps" : section };
    const isSpaced =
      section !== undefined &&
      entries.length > 1 &&
      entries.slice(1).every((_, at) => /^\r?\n/.test(source.slice(ends[at], ends[at] + 2)));
    const lines = planned.map((plan, at) => {
      const { from } = plan;
      if (from === undefined) {
        const gap = isSpaced && at > 0 ? source.lineBreak : "";
        return gap + indent + this.#fresh(plan, indent, place) + source.lineBreak;
      }
      const text = this.#spliced(starts[from], ends[from], this.#entry(entries[from], plan, place));
      return (from === 0 && followsDash ? indent : "") + text + leftFrom(from + 1);
    });
    const text = leftFrom(0) + lines.join("");
    return { start: starts[0], end: ends.at(-1)!, text: followsDash ? text.trimStart() : text };
  }

  #inBrackets(node: Collection, entries: Entry[], planned: Planned[]): Splice {
    const source = this.#source;
    const [start, end] = [node.range![0] + 1, node.range![1] - 1];
    const afterComma = entries.map((entry) => (entry.comma === undefined ? entry.end : entry.comma + 1));
    const ends = afterComma.map((at) => at + (/^[ \t]*#.*/.exec(source.slice(at, end))?.[0].length ?? 0));
    const leads = entries.map((entry, at) => source.slice(ends[at - 1] ?? start, entry.start));
    const newLine = source.lineBreak + " ".repeat(source.column(entries.at(-1)!.start));
    const usualLead = leads.at(-1)!.includes("\n") ? newLine : (leads[1] ?? " ").replace(/^.*\n[^]*/s, " ");
    const kept = new Set(planned.map(({ from }) => from));
    const left = entries.flatMap((_, at) => (kept.has(at) ? [] : source.comments(ends[at - 1] ?? start, ends[at])));
    let text = "";
    let inComment = false;
    const add = (part: string) => (text += inComment && !/^\s*\n/.test(part) ? newLine + part.trimStart() : part);
    planned.forEach((plan, at) => {
      const { from } = plan;
      const ownLead = from === undefined ? "" : leads[from];
      const keepsLead = ownLead.includes("#") || (from !== undefined && (at === 0) === (from === 0));
      const lead = keepsLead ? ownLead : at > 0 ? usualLead : leads[0].includes("#") ? newLine : leads[0];
      const comma = at < planned.length - 1 || entries.at(-1)!.comma !== undefined ? "," : "";
      if (from === undefined) {
        add(lead + this.#fresh(plan, "", { inFlow: true }) + comma);
        inComment = false;
        return;
      }
      const entry = entries[from];
      const own = this.#spliced(entry.start, entry.comma ?? entry.end, this.#entry(entry, plan, { inFlow: true }));
      add(lead + own + comma + source.slice(afterComma[from], ends[from]));
      inComment = ends[from] > afterComma[from];
    });
    for (const comment of left) text += newLine + comment;
    inComment ||= left.length > 0;
    add(source.slice(ends.at(-1)!, end));
    return { start, end, text };
  }

  /** An entry as Samovar writes it, from its key or dash on. */
  #fresh({ key, values: { after } }: Planned, indent: string, { inFlow, section }: Place): string {
    const isQuoted = this.#quotesLines && JSON.stringify(after).includes("\\n");
    if (inFlow || isQuoted)
      return (key === undefined ? (inFlow ? "" : "- ") : `${formatScalar(key)}: `) + inline(after);
    const holder = key === undefined ? [after] : { [key]: after };
    const all = formatYaml(section === undefined ? holder : { [section]: holder }).split("\n");
    const lines = section === undefined ? all.slice(0, -1) : all.slice(1, -1).map((line) => line.slice(2));
    return lines.map((line, at) => (at === 0 || line === "" ? line : indent + line)).join(this.#source.lineBreak);
  }

  #entry(entry: Entry, plan: Planned, place: Place): Splice[] {
    const { key, value } = entry;
    const splices: Splice[] = [];
    if (key) {
      const keyName = isAlias(key) ? this.#anchors.get(key.source) : this.#source.nameOf(key);
      const isQuoted = isScalar(key) && key.type === "QUOTE_DOUBLE";
      const text = isQuoted ? JSON.stringify(plan.key) : formatScalar(plan.key!);
      if (keyName !== plan.key) splices.push({ start: key.range![0], end: key.range![1], text });
      if (!isAlias(key) && key.anchor) this.#anchors.set(key.anchor, plan.key);
    }
    const inPlace = this.#value(entry, plan, place);
    if (inPlace && value && !isAlias(value) && value.anchor) this.#anchors.set(value.anchor, plan.values.after);
    return [...splices, ...(inPlace ?? [this.#replaced(entry, plan, place)])];
  }

  /** Nothing, if the value must be written anew. */
  #value({ value: node, start }: Entry, { key, values }: Planned, { inFlow, section }: Place): Splice[] | undefined {
    const source = this.#source;
    // An alias stays as long as its anchor comes first and stands for the right value.
    if (isAlias(node)) return isSame(this.#anchors.get(node.source), values.after) ? [] : undefined;
    if (isSame(values.written, values.after) && !(node && hasAnchorsOrAliases(node))) return [];
    if (isCollection(node)) {
      const splice = this.#collection(node, values, section === undefined && key ? key : "inner");
      return splice ? [splice] : isSame(values.written, values.after) ? [] : undefined;
    }
    if (!isScalar(node)) return undefined;
    if (isSame(values.written, values.after)) return [];
    const text = restyled(source, node, values.written, values.after, inFlow ? 0 : source.column(start), inFlow);
    if (text === undefined || (isBlockText(node) && this.#quotesLines)) return undefined;
    return [{ start: node.range![0], end: source.endOf(node), text }];
  }

  #replaced({ key, start, inner, end }: Entry, { values }: Planned, place: Place): Splice {
    const source = this.#source;
    const { lineBreak } = source;
    if (place.inFlow) {
      const colon = key ? (source.text[inner - 1] === ":" ? " " : ": ") : "";
      const comments = source
        .comments(inner, end)
        .map((line) => `${line + lineBreak} ${" ".repeat(source.column(start))}`);
      return { start: inner, end, text: colon + comments.map((line) => ` ${line}`).join("") + inline(values.after) };
    }
    const indent = " ".repeat(source.column(start));
    const name = key && (place.section === undefined ? source.nameOf(key) : "key");
    const fresh = this.#fresh({ key: name, values }, indent, place).slice(name ? name.length + 1 : 1);
    const [first, ...rest] = fresh.split(lineBreak);
    const lineEnd = source.lineEnd(end);
    const comments = source.comments(inner, lineEnd);
    const isAlone = comments.length === 1 && source.slice(end, lineEnd).includes("#");
    const beside = isAlone ? source.slice(end, lineEnd) : comments.length > 0 ? ` ${comments[0]}` : "";
    const below = comments.slice(1).map((line) => indent + line);
    return { start: inner, end: lineEnd, text: [first + beside, ...rest, ...below].join(lineBreak) };
  }
}

function hasAnchorsOrAliases(node: Node): boolean {
  let found = false;
  visit(node, {
    Node(_, each) {
      found ||= isAlias(each) || each.anchor !== undefined;
    },
  });
  return found;
}
