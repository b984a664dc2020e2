import type { Field } from "../../../shared/fields.ts";
import { isTemporal } from "../../../shared/fields.ts";
import { describeFailure } from "../../../shared/run.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import { asText } from "../../data/column.ts";
import { keepingConverter } from "../../data/convert.ts";
import { commonKeyType, keyColumns, keysOf } from "../../data/keys.ts";
import type { Reject } from "../../data/value.ts";
import { SettingError } from "../../base/errors.ts";
import { setting } from "../../sdk/settings.ts";
import type { KeyContext } from "./key-fields.ts";
import { keyPartOf } from "./key-fields.ts";

export const matchSettings = {
  nullsMatch: setting
    .flag("Null keys match each other", {
      advanced: true,
      description: "Otherwise a row with a null key matches no row, as in SQL.",
    })
    .default(false),
  convertKeys: setting
    .flag("Convert keys of different types", {
      advanced: true,
      description: "Lets text match a number or a date, say. Kinds of numbers, and of times, always match.",
    })
    .default(false),
};

/** The key fields of one input, each with the setting that names it. */
export interface KeySide {
  port: string;
  keys: [name: string, setting: SettingPath][];
}

/** Gives the two key columns of a batch. */
export type Keyer = (batch: Batch, reject?: Reject) => Column[];

interface Matching {
  /** Where it is not given, case is ignored if it is for any of the fields. */
  ignoreCase: (boolean | undefined)[];
  nullsMatch: boolean;
  convertKeys: boolean;
  emptyDiffers?: boolean;
}

const stop: Reject = (_, failure) => {
  throw new Error(`The key ${describeFailure(failure)}`);
};

/** No integer is spelt `0012`, so such a key would miss `12` unseen. */
const paddedCodeCheck =
  ({ name: field }: Field) =>
  (column: Column, reject: Reject) => {
    const reason = "has leading zeros, which the integers that it is matched with may have lost";
    const detail = "give both keys one type, and restore any zeros with pad_left";
    asText(column).strings.forEach((value, row) => {
      if (value && /^0\d+$/.test(value)) reject(row, { field, value, code: "AMBIGUOUS", reason, detail });
    });
    return column;
  };

/** For each side, what makes keys that compare with those of the others. Keys are converted to the first side's types. */
export function planKeyers(sides: KeySide[], matching: Matching, context: KeyContext): Keyer[] {
  const indexes = sides.map(({ port, keys }) => keys.map(([name, path]) => context.field(name, path, port)));
  const arriving = (side: number, key: number) => context.inputs[sides[side].port][indexes[side][key]];
  /** Detected decimals that meet no real number are matched as written, as they are on a day when they are text. */
  const asWritten = sides[0].keys.map(([, path], key) => {
    const all = sides.map((_, side) => arriving(side, key));
    const guessed = all.find(({ type, mayBeCode }) => mayBeCode && type === "decimal");
    if (!guessed || !all.every(({ type, mayBeCode }) => mayBeCode || type === "text")) return false;
    const advice = "To match numbers, list the field as a decimal where it is read";
    context.warn(`${guessed.name} was only detected as a number, so it is matched as it is written. ${advice}`, path);
    return true;
  });
  function fieldAt(side: number, key: number): Field {
    const field = arriving(side, key);
    return asWritten[key] && field.type !== "text" ? { name: field.name, type: "text" } : field;
  }
  const parts = sides[0].keys.map((_, key) => {
    const all = sides.map((_side, side) => fieldAt(side, key));
    const type = all.reduce((common, { type: own }) => commonKeyType(common, own) ?? common, all[0].type);
    const ignoreCase = matching.ignoreCase[key] ?? all.some((field) => field.ignoreCase);
    return keyPartOf(all[0], context, { type, ignoreCase, ...(matching.emptyDiffers && { emptyIsNull: false }) });
  });
  function conversion(side: number, key: number) {
    const from = fieldAt(side, key);
    const to = fieldAt(0, key);
    if (asWritten[key]) return keepingConverter(arriving(side, key), from, context.conventions);
    if (commonKeyType(from.type, to.type)) return undefined;
    if (!matching.convertKeys && !(isTemporal(from.type) && isTemporal(to.type))) {
      const types = `"${from.name}" is of type ${from.type} and "${to.name}" of type ${to.type}`;
      throw new SettingError(
        sides[side].keys[key][1],
        `${types}. Change one, or turn on "Convert keys of different types"`,
      );
    }
    const target: Field = { ...from, type: to.type === "date" ? "datetime" : to.type };
    return keepingConverter(
      from,
      from.type === "text" && !from.mask ? { ...to, name: from.name } : target,
      context.conventions,
    );
  }
  /** Whether a key is text that integers are to match, as they are spelt with no mask. */
  const meetsIntegers = (side: number, key: number) =>
    context.conventions.defaultMasks === "plain" &&
    parts[key].type === "text" &&
    arriving(side, key).type === "text" &&
    sides.some((_, other) => arriving(other, key).type === "integer" && !arriving(other, key).mask);
  return sides.map((_, side) => {
    const conversions = parts.map((_part, key) =>
      meetsIntegers(side, key) ? paddedCodeCheck(arriving(side, key)) : conversion(side, key),
    );
    return (batch, reject = stop) => {
      const columns = batch
        .with(indexes[side])
        .columns.map((column, key) => conversions[key]?.(column, reject) ?? column);
      return keyColumns(keysOf(columns, parts, batch.length, matching.nullsMatch));
    };
  });
}
