// Checks that judge each row by itself. A null value offends only against Not null.
import type { Failure } from "../../../shared/run.ts";
import { SettingError } from "../../base/errors.ts";
import { javaRegex } from "../../base/java-regex.ts";
import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import { valuesOf } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { onSetting } from "../../sdk/field-settings.ts";
import { partByCondition } from "../expression/branches.ts";
import { asTextTerm, convert } from "../expression/coerce.ts";
import { comparable, matcher, orderOf } from "../expression/comparing.ts";
import { compileCondition, typedValue } from "../expression/compile.ts";
import type { Term } from "../expression/term.ts";
import type { Given, PlannedCheck } from "./planned-check.ts";
import { checkedValue, failingWith, needed, partByNull } from "./planned-check.ts";

const MOST_NAMED_VALUES = 6;

const eachBatch = (demand: string, test: (batch: Batch, reject: Reject) => void): PlannedCheck => ({
  demand,
  open: (offenders) => ({ add: (batch) => test(batch, offenders(batch)) }),
});

/** `judge` gives, for a batch, whether the value in a row is good. */
function eachValue(
  value: Term,
  { context }: Given,
  demand: string,
  failure: Failure,
  judge: (batch: Batch, reject: Reject) => (row: number) => boolean,
): PlannedCheck {
  const fail = failingWith([value], context);
  return eachBatch(`${value.name} ${demand}`, (batch, reject) => {
    const isGood = judge(batch, reject);
    const [, present] = partByNull(value, batch, reject);
    fail(
      batch,
      present.filter((row) => !isGood(row)),
      reject,
      failure,
    );
  });
}

export function notNull(given: Given): PlannedCheck {
  const value = checkedValue(given);
  const fail = failingWith([value], given.context);
  return eachBatch(`${value.name} is not null`, (batch, reject) =>
    fail(batch, partByNull(value, batch, reject)[0], reject, { reason: "is missing", code: "MISSING" }),
  );
}

export function accepted(given: Given): PlannedCheck {
  const value = checkedValue(given);
  const { values } = given.check;
  if (values.length === 0) throw new SettingError(given.at("values"), "This check needs the values to accept");
  const match = onSetting(given.at("values"), () => matcher([value, ...values.map(typedValue)], given.context));
  const named = values.length > MOST_NAMED_VALUES ? `${values.length} values` : values.join(", ");
  const failure = { reason: `is not one of ${named}`, code: "NOT_ACCEPTED" };
  return eachValue(value, given, `is one of ${named}`, failure, (batch, reject) => {
    const found = match(batch, reject);
    return (row) => found[row] >= 0;
  });
}

/** The bounds of a range or a row count, and the words for them. */
export function boundsOf({ check, at }: Given) {
  const min = check.min?.trim() || undefined;
  const max = check.max?.trim() || undefined;
  if (!min && !max) throw new SettingError(at("min"), "This check needs a least or a greatest value");
  return { min, max, words: min && max ? `between ${min} and ${max}` : min ? `at least ${min}` : `at most ${max}` };
}

export function range(given: Given): PlannedCheck {
  const { context, at } = given;
  const value = checkedValue(given);
  const { words, ...bounds } = boundsOf(given);
  // As text, 9 would be greater than 10.
  const isNumberText =
    value.type === "text" && Object.values(bounds).every((bound = "0") => /^-?\d+(\.\d+)?$/.test(bound));
  const compared = isNumberText ? convert(value, { type: "decimal" }, context) : value;
  const sides = (["min", "max"] as const).flatMap((key) => {
    if (!bounds[key]) return [];
    const [own, bound] = onSetting(at(key), () => comparable([compared, typedValue(bounds[key])], context));
    return { own, bound, sign: key === "min" ? 1 : -1 };
  });
  const failure = { reason: `is not ${words}`, code: "OUT_OF_RANGE" };
  return eachValue(value, given, `is ${words}`, failure, (batch, reject) => {
    const orders = sides.map(({ own, bound }) => orderOf(own.evaluate(batch, reject), bound.evaluate(batch, reject)));
    return (row) => orders.every((order, side) => order[row] * sides[side].sign >= 0);
  });
}

export function pattern(given: Given): PlannedCheck {
  const value = checkedValue(given);
  const written = needed(given, "pattern", "a pattern");
  const regex = onSetting(given.at("pattern"), () => javaRegex(written, { whole: true }));
  const text = asTextTerm(value, given.context);
  const failure = { reason: `does not fit ${written}`, code: "NO_MATCH" };
  return eachValue(value, given, `fits ${written}`, failure, (batch, reject) => {
    const texts = valuesOf(text.evaluate(batch, reject));
    return (row) => regex.test(texts[row] as string);
  });
}

export function condition(given: Given): PlannedCheck {
  const { context } = given;
  const written = needed(given, "condition", "a condition");
  const test = compileCondition(written, context.input, context, given.at("condition"));
  const failure = { reason: `breaks the rule ${written}`, code: "INVALID" };
  return eachBatch(written, (batch, reject) => {
    for (const row of partByCondition(test, batch, rowRange(0, batch.length), reject)[1]) reject(row, failure);
  });
}
