/* An object may give one key two values, of which a map holds only the last. */
import type { Failure } from "../../../../shared/run.ts";
import { withFixes } from "../../../base/errors.ts";
import type { Remedy } from "../../../sdk/step.ts";
import { Malformed } from "../records/record.ts";
import type { PathStep } from "./json-path.ts";
import { select } from "./json-path.ts";
import type { Json } from "./value.ts";
import { RepeatingObject } from "./value.ts";

const REPEATED_KEY = "REPEATED_KEY";
const ADVICE = 'mend the document, or set "If a key repeats"';
const lastFix = { label: "Take the last", settings: { repeats: "last" } };

/** A key that repeats at any depth: the `wanted` one, if that is given. */
function repeatWithin(value: Json, wanted?: string): string | undefined {
  const own = value instanceof RepeatingObject ? value.repeated.find((key) => key === (wanted ?? key)) : undefined;
  if (own !== undefined || !(value instanceof Map || Array.isArray(value))) return own;
  return firstRepeat([...value.values()], (each) => repeatWithin(each, wanted));
}

function firstRepeat(values: Json[], find: (value: Json) => string | undefined): string | undefined {
  for (const value of values) {
    const key = find(value);
    if (key !== undefined) return key;
  }
  return undefined;
}

/** A repeated key that a path goes through. */
export function repeatOnPath(value: Json, steps: PathStep[]): string | undefined {
  if (steps.length === 0) return undefined;
  const [{ key, deep }, ...rest] = steps;
  const repeated = value instanceof RepeatingObject ? value.repeated : [];
  const own = deep ? repeatWithin(value, key) : repeated.find((each) => each === (key ?? each));
  return own ?? firstRepeat(select(value, [steps[0]]), (each) => repeatOnPath(each, rest));
}

/** A repeated key on a field's path, or within what the field reads. */
export const repeatInField = (value: Json, steps: PathStep[]) =>
  repeatOnPath(value, steps) ?? firstRepeat(select(value, steps), (each) => repeatWithin(each));

export const repeatFailure = (key: string): Failure => ({
  code: REPEATED_KEY,
  reason: "has two values for one key",
  detail: `at "${key}"; ${ADVICE}`,
});

/** For a key that belongs to no one row. */
export function refuseRepeat(key: string | undefined, line: number): void {
  if (key === undefined) return;
  throw withFixes(new Malformed("JSON", `the key "${key}" has two values: ${ADVICE}`, line), [lastFix]);
}

export function repeatedKeyRemedies(failures: Failure[]): Remedy[] {
  const cures = ({ code }: Failure) => code === REPEATED_KEY;
  return failures.some(cures) ? [{ ...lastFix, message: "repeat a key", cures }] : [];
}
