import { runInContext } from "node:vm";
import { javaRegex, regexReplacer } from "../../base/java-regex.ts";
import { charsets } from "../../compute/script/charsets.ts";
import { optionalText } from "../../compute/script/optional-text.ts";
import { standsFor } from "../../compute/script/values.ts";
import { javaHashCode } from "../conversion/java-hash.ts";

function compareTexts(one: string, other: string): number {
  let at = 0;
  while (at < one.length && one[at] === other[at]) at++;
  return at < one.length && at < other.length ? one.charCodeAt(at) - other.charCodeAt(at) : one.length - other.length;
}

function splitAsJava(text: string, pattern: unknown, limit = 0): string[] {
  const parts: string[] = [];
  let at = 0;
  for (const { index, 0: found } of text.matchAll(javaRegex(String(pattern), { global: true }))) {
    if (parts.length === limit - 1) break;
    if (index + found.length > 0) parts.push(text.slice(at, index));
    at = index + found.length;
  }
  parts.push(text.slice(at));
  while (limit === 0 && at > 0 && parts.at(-1) === "") parts.pop();
  return parts;
}

type TextMethod = (text: string, ...given: never[]) => unknown;

/** Methods of Java's strings that JavaScript's lack. All text in a script has them. */
const addedTextMethods: Record<string, TextMethod> = {
  equals: (text, other: unknown) => text === optionalText(other),
  equalsIgnoreCase: (text, other: unknown) => text.toLowerCase() === optionalText(other)?.toLowerCase(),
  compareTo: (text, other: unknown) => compareTexts(text, String(other)),
  compareToIgnoreCase: (text, other: unknown) => compareTexts(text.toLowerCase(), String(other).toLowerCase()),
  contains: (text, part: unknown) => text.includes(String(part)),
  isEmpty: (text) => text === "",
  isBlank: (text) => text.trim() === "",
  matches: (text, pattern: unknown) => javaRegex(String(pattern), { whole: true }).test(text),
  replaceFirst: (text, pattern: unknown, by: unknown) => regexReplacer(String(pattern), String(by), {})(text),
  hashCode: javaHashCode,
  toCharArray: (text) => text.split(""),
  getBytes: (text, encoding: unknown = "utf8") => charsets().encode(text, String(encoding)),
};

/** Methods that both have, with Java's meaning. */
const differingTextMethods: Record<string, TextMethod> = {
  length: (text) => text.length,
  charAt: (text, index: number) => text.charCodeAt(index),
  split: splitAsJava,
  replace: (text, part: unknown, by: unknown) => text.replaceAll(String(part), () => String(by)),
  replaceAll: (text, pattern: unknown, by: unknown) => regexReplacer(String(pattern), String(by))(text),
};

/** Text with Java's methods, where they differ from JavaScript's. Its methods give such text again. */
export class JavaString {
  readonly #text: string;

  constructor(text: unknown = "", encoding: unknown = "utf8") {
    this.#text = ArrayBuffer.isView(text)
      ? charsets().decode(Buffer.from(text as Uint8Array), String(encoding))
      : String(text);
  }

  [Symbol.toPrimitive](): string {
    return this.#text;
  }

  [standsFor](): string {
    return this.#text;
  }

  toString(): this {
    return this;
  }

  valueOf(): string {
    return this.#text;
  }

  toJSON(): string {
    return this.#text;
  }
}

const asJava = (result: unknown): unknown =>
  typeof result === "string" ? new JavaString(result) : Array.isArray(result) ? result.map(asJava) : result;

/** Adds methods that take their text first to a prototype, out of sight of `for…in`. */
function addTextMethods(prototype: object, methods: Record<string, TextMethod>, finish = (result: unknown) => result) {
  for (const [name, method] of Object.entries(methods)) {
    function value(this: string, ...given: never[]) {
      return finish(method(String(this), ...given));
    }
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

const sharedTextMethods = Object.getOwnPropertyNames(String.prototype)
  .filter((name) => !Object.hasOwn(JavaString.prototype, name))
  .map((name): [string, TextMethod] => [
    name,
    (text, ...given) => Reflect.apply(Reflect.get(String.prototype, name), text, given),
  ]);

addTextMethods(
  JavaString.prototype,
  { ...Object.fromEntries(sharedTextMethods), ...addedTextMethods, ...differingTextMethods },
  asJava,
);

/** Gives the text of a script's realm its added methods. */
export function prepareStrings(scope: object): void {
  addTextMethods(runInContext("String.prototype", scope), addedTextMethods);
}

/** Kettle knows only Java's `replaceAll`, which takes a pattern. */
export function addJavaReplaceAll(scope: object): void {
  const replaceAll: TextMethod = (text, pattern, by) =>
    typeof pattern === "string" && typeof by === "string"
      ? differingTextMethods.replaceAll(text, pattern, by)
      : text.replaceAll(pattern, by);
  addTextMethods(runInContext("String.prototype", scope), { replaceAll });
}
