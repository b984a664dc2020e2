import type { Json } from "./value.ts";
import { JsonNumber } from "./value.ts";

/*
 * The libraries take plain objects and floats, which lose the order of keys and a number's digits, and cannot hand a
 * path's steps to a streaming parser. Of the 13 spellings in the tests, jsonpath-plus 10.4 refused or misread 3 and
 * json-p3 2.3 5, and a selection took them 1.2 and 1.9 µs to this one's 0.4.
 */

export interface PathStep {
  /** Its spelling, made the same for all ways to write it. */
  text: string;
  /** It applies at every depth. */
  deep: boolean;
  /** It picks at most one value. */
  single: boolean;
  /** The one key that it picks. */
  key?: string;
  /** Whether an object stands for a list of itself alone. */
  isLone?: (object: Map<string, Json>) => boolean;
  pick(value: Json): (Json | undefined)[];
}

const membersOf = (value: Json): Json[] =>
  value instanceof Map ? [...value.values()] : Array.isArray(value) ? value : [];
const at = (value: Json, index: number) => (Array.isArray(value) ? value.at(index) : undefined);
const under = (value: Json, key: string) => (value instanceof Map ? value.get(key) : undefined);

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const unquoted = (text: string) => text.slice(1, -1).replace(/\\(.)/g, "$1");
const FILTER_TOKEN = new RegExp(
  String.raw`\s*(${QUOTED}|@(?:\.[^\s.[\]()=!<>&|]+(?:\(\))?|\[(?:${QUOTED}|[^\]])*\])*|/(?:[^/\\]|\\.)*/i?|-?\d[\d.e+-]*|[=!<>]=|=~|&&|\|\||[<>!()]|true|false|null)\s*`,
  "gy",
);

type Test = (value: Json) => unknown;
/** NaN unless both are numbers, or both text. */
function order(left: unknown, right: unknown): number {
  if (typeof left === "number" && typeof right === "number") return left - right;
  return typeof left === "string" && typeof right === "string" ? Number(left > right) - Number(left < right) : NaN;
}

const comparisons: Record<string, (left: unknown, right: unknown) => boolean> = {
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  "<": (left, right) => order(left, right) < 0,
  "<=": (left, right) => order(left, right) <= 0,
  ">": (left, right) => order(left, right) > 0,
  ">=": (left, right) => order(left, right) >= 0,
  "=~": (left, right) => typeof left === "string" && right instanceof RegExp && right.test(left),
};

/** Whole numbers too long for a float are compared as their digits. */
const comparable = (text: string) => (/^-?\d{16,}$/.test(text) ? text : Number(text));

function parseFilter(source: string): Test {
  const matches = [...source.matchAll(FILTER_TOKEN)];
  const tokens = matches.map(([, token]) => token);
  const fail = (): never => {
    throw new Error(`The filter ${source} is not understood (expected like @.price < 10 && @.kind == 'book')`);
  };
  const takes = (token: string) => tokens[0] === token && tokens.shift() !== undefined;
  function operand(): Test {
    const token = tokens.shift() ?? fail();
    if (token.startsWith("@")) {
      const steps = parsePath(token);
      return (value) => {
        const [found] = select(value, steps);
        return found instanceof JsonNumber ? comparable(found.text) : found;
      };
    }
    const pattern = /^\/(.*)\/(i?)$/.exec(token);
    const word = /^(true|false|null)$/.test(token) ? (JSON.parse(token) as unknown) : undefined;
    if (!pattern && word === undefined && !/^['"\d-]/.test(token)) fail();
    const constant = pattern
      ? new RegExp(`^(?:${pattern[1]})$`, pattern[2])
      : /^['"]/.test(token)
        ? unquoted(token)
        : word === undefined
          ? comparable(token)
          : word;
    return () => constant;
  }
  function condition(): Test {
    if (takes("!")) {
      const inner = condition();
      return (value) => !inner(value);
    }
    if (takes("(")) {
      const inner = joined("||");
      return takes(")") ? inner : fail();
    }
    const left = operand();
    if (!Object.hasOwn(comparisons, tokens[0])) return (value) => left(value) !== undefined;
    const compare = comparisons[tokens.shift()!];
    const right = operand();
    return (value) => compare(left(value), right(value));
  }
  function joined(joint: "||" | "&&"): Test {
    const parts: Test[] = [];
    do parts.push(joint === "||" ? joined("&&") : condition());
    while (takes(joint));
    return (value) => parts[joint === "||" ? "some" : "every"]((part) => part(value));
  }
  const test = joined("||");
  return tokens.length > 0 || matches.map(([whole]) => whole).join("") !== source ? fail() : test;
}

const byKey = (key: string) => ({
  text: JSON.stringify(key),
  single: true,
  key,
  pick: (value: Json) => [under(value, key)],
});

function parseSelector(text: string, bracketed: boolean, deep: boolean): Omit<PathStep, "deep"> {
  if (text === "*") return { text, single: false, pick: membersOf };
  if (!bracketed && /^(length|size)\(\)$/.test(text))
    return { text, single: true, pick: (value) => [new JsonNumber(String(membersOf(value).length))] };
  if (!bracketed && /\(.*\)$/.test(text)) throw new Error(`The function ${text} is not known. Only length() is`);
  if (!bracketed) return byKey(text);
  if (text.startsWith("?")) {
    const test = parseFilter(text.slice(1));
    const candidates = (value: Json) => (value instanceof Map ? [value] : deep ? [] : membersOf(value));
    return { text, single: false, pick: (value) => candidates(value).filter(test) };
  }
  const range = /^(-?\d+)?\s*:\s*(-?\d+)?$/.exec(text);
  if (range) {
    const [from, to] = range.slice(1).map((end) => (end === undefined ? undefined : Number(end)));
    return { text, single: false, pick: (value) => (Array.isArray(value) ? value.slice(from, to) : []) };
  }
  const parts = text.match(new RegExp(`${QUOTED}|[^,\\s][^,]*`, "g")) ?? [""];
  const choices = parts.map((part) =>
    /^['"]/.test(part) ? unquoted(part) : /^-?\d+\s*$/.test(part) ? Number(part) : undefined,
  );
  if (choices.includes(undefined))
    throw new Error(`[${text}] is not understood (expected like [*], [0] or ['unit price'])`);
  if (choices.length === 1 && typeof choices[0] === "string") return byKey(choices[0]);
  const pick = (value: Json) =>
    choices.map((each) => (typeof each === "number" ? at(value, each) : under(value, each!)));
  return { text, single: choices.length === 1, pick };
}

const STEP = new RegExp(String.raw`(\.*)(?:\[((?:${QUOTED}|\[[^\]]*\]|[^\]['"])*)\]|([^.[]+))`, "y");

/** Reads JSONPath, also as people loosely write it: `$.a.[*].b`, `a.b`. */
export function parsePath(given: string): PathStep[] {
  const path = given
    .trim()
    .replace(/^[$@](?=$|[.[])/, "")
    .replace(/\.$/, "");
  const steps: PathStep[] = [];
  for (let position = 0; position < path.length;) {
    STEP.lastIndex = position;
    const match = STEP.exec(path);
    if (!match) throw new Error(`The path ${given} is not understood from "${path.slice(position)}" on`);
    const [whole, dots, inBrackets, bare] = match;
    const deep = dots.length > 1;
    const selector = parseSelector(inBrackets?.trim() ?? bare, inBrackets !== undefined, deep);
    steps.push({ ...selector, deep, single: selector.single && !deep, text: (deep ? ".." : "") + selector.text });
    position += whole.length;
  }
  return steps;
}

/** The values that the steps lead to. With `padded`, an object that lacks the last key gives null. */
export function select(start: Json, steps: readonly PathStep[], padded = false): Json[] {
  let values = [start];
  for (const step of steps) {
    const pads = padded && step === steps.at(-1) && step.key !== undefined;
    const found: Json[] = [];
    const visit = (value: Json) => {
      for (const each of step.pick(value))
        if (each !== undefined || (pads && value instanceof Map)) found.push(each ?? null);
      if (step.deep) membersOf(value).forEach(visit);
    };
    values.forEach(visit);
    values = found;
  }
  return values;
}

/** The path for some keys, as short as it can be. */
export const pathOfKeys = (keys: readonly string[]) =>
  keys
    .map((key) => (/^[\p{L}_][\p{L}\d_-]*$/u.test(key) ? `.${key}` : `['${key.replace(/['\\]/g, "\\$&")}']`))
    .join("");
