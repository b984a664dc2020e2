/* A retry converts a row's values again. What was wrong with its line or cell does not show in those values. */
import type { Field } from "../../../../shared/fields.ts";
import { MAY_BE_MISPLACED } from "../../../../shared/rejects.ts";
import type { StepPlan } from "../../../sdk/step.ts";
import type { KnownRows } from "../tables/known-rows.ts";
import { answerFor } from "../tables/known-rows.ts";

/** The advice for a row that has a value which no detected field takes. */
export const LIST_THE_FIELDS = "list the fields that you want";

interface FaultSettings {
  fields: readonly (Field & { nullIf?: string; merged?: string })[];
  detected?: boolean;
  totals?: string;
  knownRows?: KnownRows;
  shortRows?: string;
  bareNumbers?: boolean;
  badValues?: string;
  mergedCells?: string;
}

const MISPLACED = {
  code: MAY_BE_MISPLACED,
  reason: "was edited, but may still have values in the wrong fields",
  detail: "check each, and retry again to load the row as it is",
};

const signsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]/gu) ?? [];

/** Whether `whole` has all of `part`, in that order. */
const holds = (whole: string[], part: string[]) =>
  whole.reduce((found, sign) => found + Number(sign === part[found]), 0) === part.length;

/**
 * Whether edits have put a line's letters and digits into other fields, and doubled none. Values that move reach the last
 * field, so a row with too many or too few must have changed there. Only to cut that field short moves nothing.
 */
function isMended(code: string, line: string, values: string[], edits: number, hasNewEnd: boolean): boolean {
  const read = signsOf(line);
  const now = signsOf(values.join(""));
  const isSame = now.join("") === read.join("");
  if (code === "TOO_FEW_FIELDS") return hasNewEnd && holds(now, read);
  if (code === "TOO_MANY_FIELDS") return hasNewEnd && (isSame || (edits > 1 && holds(read, now)));
  return isSame;
}

/** A reader's `judgeAgain`. Such a fault lasts until the row is mended, or a setting says how to read it. */
export const judgeFaults =
  ({
    fields,
    detected,
    totals,
    knownRows,
    shortRows,
    bareNumbers,
    badValues,
    mergedCells,
  }: FaultSettings): StepPlan["judgeAgain"] =>
  ({ code, field: name, value, detail }, edited, valueOf) => {
    const failsUnless = (isCured: boolean | undefined) => (isCured ? undefined : "fails");
    if (name === undefined) {
      if (code === "TOTAL_ROW" && edited.length > 0) return undefined;
      if (code === "TOTAL_ROW") {
        const answer = answerFor(knownRows, value ?? "");
        if (totals === "keep" || answer === "data") return undefined;
        return totals === "skip" || answer ? "left-out" : "fails";
      }
      const isCured = code === "TOO_FEW_FIELDS" ? shortRows === "fill" : !detected && detail?.endsWith(LIST_THE_FIELDS);
      if (edited.length === 0) return failsUnless(isCured || code === MAY_BE_MISPLACED);
      const values = fields.map((field) => String(valueOf(field.name) ?? ""));
      const hasNewEnd = edited.includes(fields.at(-1)?.name ?? "");
      return isCured || isMended(code, value ?? "", values, edited.length, hasNewEnd)
        ? undefined
        : { ...MISPLACED, value };
    }
    if (code === "MERGED_CELL") {
      // The detail names the row's other merged numbers, and each needs an answer of its own.
      const asked = fields.filter((each) => each.name === name || detail?.includes(`"${each.name}"`));
      const repeats = (merged?: string) => (merged ? merged === "each" : mergedCells === "repeat");
      return failsUnless(asked.every((each) => edited.includes(each.name) || repeats(each.merged)));
    }
    const field = fields.find((each) => each.name === name);
    if (!field || edited.includes(name)) return undefined;
    if (code === "CELL_FORMAT") return failsUnless(bareNumbers || field.type === "text");
    if (code === "CELL_ERROR")
      return failsUnless(field.nullIf === value || (badValues === "null" && field.type !== "text"));
    // A value that could not even be kept as text would come back as null.
    return failsUnless(value !== undefined);
  };
