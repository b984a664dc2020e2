// Checks that compare keys, in bounded memory. As in SQL, a key with a null in it is left out.
import { MAIN } from "../../../shared/flow.ts";
import type { Failure } from "../../../shared/run.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { SettingError } from "../../base/errors.ts";
import type { Batch } from "../../data/batch.ts";
import { rowRange } from "../../data/batch.ts";
import { constantColumn } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { withFlowNulls } from "../expression/comparing.ts";
import { fieldTerm } from "../expression/compile.ts";
import { mapBatches, positions } from "../rows/batches.ts";
import type { GroupWork } from "../rows/by-group.ts";
import { byGroup } from "../rows/by-group.ts";
import type { JoinShape } from "../rows/join-table.ts";
import { Joiner } from "../rows/joiner.ts";
import { keyMaker } from "../rows/key-fields.ts";
import { planKeyers } from "../rows/match-keys.ts";
import type { Given, PlannedCheck } from "./planned-check.ts";
import { failingWith, needed } from "./planned-check.ts";

const ignore: Reject = () => {};

const named = (first: string, others: string[], firstAt: SettingPath, othersAt: SettingPath) =>
  [first, ...others].map((name, at): [string, SettingPath] => [name, at === 0 ? firstAt : [...othersAt, at - 1]]);

function planKey(given: Given) {
  const { check, context, at } = given;
  const keys = named(needed(given, "field", "a field"), check.with, at("field"), at("with"));
  const values = keys.map(([name, path]) => withFlowNulls(fieldTerm(name, context, path), context));
  const fail = failingWith(values, context);
  return {
    keys,
    name: values.map(({ name }) => name).join(", "),
    withWholeKeys(batch: Batch): Batch {
      const columns = values.map((value) => value.evaluate(batch, ignore));
      return batch.filter((row) => !columns.some((column) => column.isNull(row)));
    },
    failAll: (batch: Batch, reject: Reject, failure: Failure) =>
      fail(batch, rowRange(0, batch.length), reject, failure),
  };
}

/** Gives the rows of each group but its first. */
function repeats(): GroupWork {
  let known = 0;
  const isRepeat = (group: number) => {
    if (group < known) return true;
    known++;
    return false;
  };
  return { add: (batch, groups) => [batch.filter((row) => isRepeat(groups[row]))] };
}

export function unique(given: Given): PlannedCheck {
  const { context } = given;
  const { keys, name, withWholeKeys, failAll } = planKey(given);
  const keysOf = keyMaker(
    keys.map(([field, path]) => context.field(field, path)),
    context,
  );
  return {
    demand: `${name} is unique`,
    open(offenders, resources) {
      const grouping = byGroup(resources, "anywhere", repeats);
      const report = (batch: Batch) =>
        failAll(batch, offenders(batch), { reason: "is a duplicate", code: "DUPLICATE" });
      return {
        add(all) {
          const batch = withWholeKeys(all);
          return batch.length > 0 ? mapBatches(grouping.add(batch, keysOf(batch)), report) : undefined;
        },
        finish: () => mapBatches(grouping.finish(), report),
      };
    },
  };
}

export function relationship(given: Given): PlannedCheck {
  const { check, context, at } = given;
  const { keys, name, withWholeKeys, failAll } = planKey(given);
  const other = needed(given, "other", "a second source");
  const { otherField = keys[0][0], otherWith } = check;
  if (otherWith.length > 0 && otherWith.length !== check.with.length)
    throw new SettingError(at("otherWith"), "The two keys need the same number of fields");
  const otherKeys = named(otherField, otherWith.length > 0 ? otherWith : check.with, at("otherField"), at("otherWith"));
  const [otherKeysOf, keysOf] = planKeyers(
    [
      { port: other, keys: otherKeys },
      { port: MAIN, keys },
    ],
    { ignoreCase: [], nullsMatch: false, convertKeys: true },
    context,
  );
  const width = context.input.length;
  const right = [{ name: "found", type: "boolean" as const }];
  const shape: JoinShape = { left: context.input, right, keepsLeft: true, keepsRight: false, only: "first" };
  return {
    demand: `${name} is in ${other}`,
    open(offenders, resources) {
      const joiner = new Joiner(resources, shape);
      function report(joined: Batch): void {
        const found = joined.column(width);
        const orphans = joined.filter((row) => found.isNull(row)).with(positions(0, width));
        failAll(orphans, offenders(orphans), { reason: `is not in ${other}`, code: "NOT_FOUND" });
      }
      return {
        gather: (batch) =>
          joiner.gather(batch.with([constantColumn("boolean", true, batch.length), ...otherKeysOf(batch, ignore)])),
        add(all) {
          const batch = withWholeKeys(all);
          // A value that the other key's type cannot hold becomes null, which matches nothing.
          return batch.length > 0 ? mapBatches(joiner.join(batch.append(keysOf(batch, ignore))), report) : undefined;
        },
        finish: () => mapBatches(joiner.finish(), report),
      };
    },
  };
}
