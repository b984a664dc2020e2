import { createHash } from "node:crypto";
import { parsePath, select } from "../../formats/json/json-path.ts";
import { parseStart } from "../../formats/json/parse-json.ts";
import type { Json } from "../../formats/json/value.ts";
import { JsonNumber, stringify } from "../../formats/json/value.ts";
import type { HttpResponse } from "../answer.ts";
import { quoted } from "../../../base/secrets.ts";

export interface Answer extends Omit<HttpResponse, "chunks"> {
  text: string;
  milliseconds: number;
}

/** How to ask for a page again: by its number or its address. `itemsBefore` are those of the pages that led to it. */
export type PagePlace = {
  number?: number;
  address?: string;
  itemsBefore?: number;
};

/** Sends the request to an address. It throws for a status outside the 200s. */
export type AskForPage = (address: string) => Promise<Page>;

export const isBlank = (value: Json | undefined): boolean =>
  value instanceof JsonNumber ? Number(value.text) === 0 : Array.isArray(value) ? value.length === 0 : !value;

export const hashOf = (values: Json[]) => createHash("sha256").update(stringify(values)).digest("base64");

/** A key may itself hold dots, as `@odata.nextLink` does, which JSONPath would take for two keys. */
function underDottedKeys(value: Json | undefined, path: string): Json | undefined {
  if (path === "") return value;
  if (!(value instanceof Map)) return undefined;
  const keys = [...value.keys()].filter((key) => path === key || path.startsWith(`${key}.`));
  const [key] = keys.toSorted((one, other) => other.length - one.length);
  return key === undefined ? undefined : underDottedKeys(value.get(key), path.slice(key.length + 1));
}

function* membersOf(value: Json, path: string): Generator<[string, Json]> {
  if (!(value instanceof Map)) yield [path, value];
  else for (const [key, inner] of value) yield* membersOf(inner, path ? `${path}.${key}` : key);
}

function parsed({ text, status }: Pick<Answer, "text" | "status">): Json | undefined {
  if (status === 204) return [];
  try {
    const { value, more } = parseStart(text);
    return more ? undefined : value;
  } catch {
    return undefined;
  }
}

/** One answer among several. Its JSON is read when first asked for, and its numbers keep every digit. */
export class Page {
  readonly answer: Answer;
  #items: Json[] | undefined;
  #read: { json: Json | undefined; members: Map<string, Json> } | undefined;

  constructor(answer: Answer) {
    this.answer = answer;
  }

  get #content() {
    if (!this.#read) {
      const json = parsed(this.answer);
      this.#read = { json, members: new Map(json === undefined ? [] : membersOf(json, "")) };
    }
    return this.#read;
  }

  get isJson(): boolean {
    return this.#content.json !== undefined;
  }

  /** Its lists, and the plain values outside them, by their dotted paths. */
  get members(): Map<string, Json> {
    return this.#content.members;
  }

  /** Its members, and those of a header that describes the page in JSON. */
  get facts(): [string, Json][] {
    const text = String(this.answer.headers["x-pagination"] ?? this.answer.headers.pagination ?? "");
    const described = text ? parsed({ text, status: 200 }) : undefined;
    return [...this.members, ...(described ? membersOf(described, "pagination") : [])];
  }

  /** The path and length of its longest list. */
  get longestList(): { path: string; length: number } | undefined {
    const lists = this.listPaths.map((path) => ({ path, length: (this.members.get(path) as Json[]).length }));
    return lists.toSorted((one, other) => other.length - one.length).at(0);
  }

  get listPaths(): string[] {
    return [...this.members].flatMap(([path, value]) => (Array.isArray(value) ? [path] : []));
  }

  /** What all its lists hold. */
  get items(): Json[] {
    return (this.#items ??= [...this.members.values()].filter((value) => Array.isArray(value)).flat());
  }

  /** What tells it from other pages, without what differs at each request. */
  get content(): string {
    return this.items.length > 0 ? hashOf(this.items) : this.answer.text;
  }

  get quoted(): string {
    return quoted(this.answer.text) || "(nothing)";
  }

  at(path = ""): Json | undefined {
    const { json } = this.#content;
    if (json === undefined) throw new Error(`The answer is not JSON, so the next page cannot be found: ${this.quoted}`);
    const found = underDottedKeys(json, path.replace(/^\$(\.|$)/, ""));
    if (found !== undefined) return found;
    const steps = parsePath(path);
    // `items[*]` stands for the list itself.
    const values = select(json, steps.at(-1)?.text === "*" ? steps.slice(0, -1) : steps);
    if (values.length > 1) throw new Error(`The answer has ${values.length} values at ${path}, where one is needed`);
    return values[0];
  }
}
