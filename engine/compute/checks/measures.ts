// Checks of the rows as a whole.
import { isNumeric, isTemporal } from "../../../shared/fields.ts";
import { describeFailure } from "../../../shared/run.ts";
import { counted } from "../../../shared/run-words.ts";
import { SettingError } from "../../base/errors.ts";
import { millisecondsIn } from "../../base/system/wait.ts";
import type { Batch } from "../../data/batch.ts";
import type { Exact } from "../../data/exact.ts";
import { addDecimals, decimalToText, subtractDecimals } from "../../data/exact.ts";
import { isNonFinite, notFinite } from "../../data/non-finite.ts";
import { DAY, timeFromMilliseconds } from "../../data/time.ts";
import type { Reject } from "../../data/value.ts";
import { aType, convert } from "../expression/coerce.ts";
import { fieldTerm } from "../expression/compile.ts";
import type { Term } from "../expression/term.ts";
import { numbersOf } from "../expression/term.ts";
import type { Given, PlannedCheck } from "./planned-check.ts";
import { checkedValue, needed } from "./planned-check.ts";
import { sizeOf } from "./tolerance.ts";
import { boundsOf } from "./value-checks.ts";

export function rowCount(given: Given): PlannedCheck {
  const { words, ...bounds } = boundsOf(given);
  const [min = 0, max = Infinity] = (["min", "max"] as const).map((key) => {
    const text = bounds[key];
    if (text && !/^\d{1,15}$/.test(text)) throw new SettingError(given.at(key), `"${text}" is not a number of rows`);
    return text ? Number(text) : undefined;
  });
  return {
    demand: `the row count is ${words}`,
    open: () => ({
      add() {},
      measure: (rows) => ({
        finding: counted(rows, "row"),
        deviation: Math.max(min - rows, rows - max),
        whole: rows < min ? min : Math.min(max, rows),
      }),
    }),
  };
}

export function freshness(given: Given): PlannedCheck {
  const value = checkedValue(given);
  const most = needed(given, "age", "an age");
  const { unit } = given.check;
  if (!isTemporal(value.type) && value.type !== "text")
    throw new SettingError(given.at("field"), `Freshness needs times, but "${value.name}" is ${aType(value.type)}`);
  const instant = convert(value, { type: "instant" }, given.context);
  const inUnits = (amount: number) => `${amount} ${amount === 1 ? unit.slice(0, -1) : unit}`;
  return {
    demand: `the newest ${value.name} is at most ${inUnits(most)} old`,
    open(offenders) {
      const now = () => Number(timeFromMilliseconds(Date.now()));
      let newest = -Infinity;
      return {
        add(batch) {
          // One placeholder such as 9999-12-31 would keep the rows fresh for ever.
          const latest = now() + DAY;
          for (const time of numbersOf(instant, batch, offenders(batch)))
            if (time > newest && time <= latest) newest = time;
        },
        measure() {
          if (newest === -Infinity) return { finding: `there is no ${value.name} up to now`, whole: most };
          const end = value.type === "date" ? newest + DAY : newest;
          const age = Math.max(0, now() - end) / 1000 / millisecondsIn[unit];
          const finding = `it is ${inUnits(Math.ceil(age * 10) / 10)} old`;
          return { finding, deviation: subtractDecimals(Number(age.toFixed(6)), most), whole: most };
        },
      };
    },
  };
}

/** Adds up exactly, floats as they are spelt, so that the order of the rows does not matter. Without a value it counts. */
function summer(value: Term | undefined) {
  let sum: Exact = 0;
  function add(batch: Batch, reject: Reject): void {
    if (!value) return void (sum = addDecimals(sum, batch.length));
    const column = value.evaluate(batch, reject);
    for (let row = 0; row < batch.length; row++) {
      const each = column.get(row) as Exact | null;
      if (isNonFinite(each)) reject(row, { ...notFinite(each), field: value.name });
      else if (each !== null) sum = addDecimals(sum, each);
    }
  }
  return { add, sum: () => sum };
}

export function total(given: Given): PlannedCheck {
  const { check, context, at } = given;
  const other = needed(given, "other", "a second source");
  function summed(key: "field" | "otherField", name?: string, port?: string): Term | undefined {
    if (!name) return undefined;
    const term = fieldTerm(name, context, at(key), port);
    if (!isNumeric(term.type) && term.type !== "text")
      throw new SettingError(at(key), `A total needs numbers, but "${term.name}" is ${aType(term.type)}`);
    return term.type === "integer" ? term : convert(term, { type: "decimal" }, context);
  }
  const own = summed("field", check.field);
  const theirs = summed("otherField", check.otherField ?? check.field, other);
  const stop: Reject = (_, failure) => {
    throw new Error(`In ${other}, ${describeFailure(failure)}`);
  };
  return {
    demand: `${own ? `the total of ${own.name}` : "the row count"} agrees with ${other}`,
    open(offenders) {
      const here = summer(own);
      const there = summer(theirs);
      return {
        gather: (batch) => there.add(batch, stop),
        add: (batch) => here.add(batch, offenders(batch)),
        measure() {
          const deviation = sizeOf(subtractDecimals(here.sum(), there.sum()));
          const [sum, otherSum, gap] = [here.sum(), there.sum(), deviation].map(decimalToText);
          const finding = gap === "0" ? `both are ${sum}` : `${sum} here and ${otherSum} there, ${gap} apart`;
          return { finding, deviation, whole: there.sum() };
        },
      };
    },
  };
}
