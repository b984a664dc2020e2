import type { Field, Spelling } from "../../../shared/fields.ts";
import { Provided } from "../../base/provided.ts";
import { decimalToText } from "../../data/exact.ts";
import { setting } from "../../sdk/settings.ts";
import type { Kit } from "./built-in.ts";
import type { DateMethodMasks } from "./dates.ts";
import type { ScriptValues } from "./values.ts";

export const dialectSetting = setting
  .choice(
    "Dialect",
    { standard: "Standard JavaScript", kettle: "Kettle's JavaScript" },
    {
      advanced: true,
      importedOnly: true,
      description: "In Kettle's, an integer field cuts a fraction off, and dates and `replaceAll` are Java's.",
    },
  )
  .default("standard");

export type DialectName = ReturnType<typeof dialectSetting.parse>;

/** Where one script may mean different things. */
export interface ScriptDialect {
  /** What happens to a fraction that is stored in an integer field. */
  storedFractions: "error" | "cut";
  /** What happens to NaN in a field for numbers. If it is kept, an integer gets 0. */
  storedNaN: "error" | "keep";
  /** What a text field gets for a variable whose value is `undefined`, if not null. */
  undefinedText?: string;
  /** Whether `str2num` reads as far as its mask goes, and ignores the rest. */
  readsLeadingNumbers: boolean;
  /** Whether `getVariable` gives its default as text. */
  textDefaults: boolean;
  /** Masks for the methods that spell any date, if not as JavaScript's. */
  dateMethods?: DateMethodMasks;
  /** The type of a quotient of two numbers that never ends. */
  endlessQuotients: "decimal" | "float";
  /** Spells a number that is stored in a text field. */
  numberText(value: number): string;
  /** For the functions that read and write dates, where a call does not say. */
  dateDefaults: Pick<Spelling, "mask" | "lenient">;
  /** How a date that the script did not make with `new Date` is joined to text, if not as JavaScript's. */
  givenDates?: Spelling;
  /** For a listed field whose variable no script sets. */
  unsetVariables: "error" | "null";
  /**
   * Whether `dateDiff` counts working days from the second date back to the first and takes unknown units for days,
   * and `getFiscalDate` counts days of 24 hours.
   */
  looseDifferences: boolean;
  /** What built-in functions give for a null, by their names, where that is not as usual. */
  resultsForNull?: Record<string, string | number | boolean | null>;
  /** Built-in functions that work otherwise, by their names. */
  ownFunctions?: Record<string, (...given: unknown[]) => unknown>;
  /** The grouping symbol in place of a language's narrow space. */
  groupingSpace?: string;
  /** Runs last, on the globals of a new realm. */
  prepare?(scope: Record<string, unknown>): void;
}

export const standardDialect: ScriptDialect = {
  storedFractions: "error",
  storedNaN: "error",
  readsLeadingNumbers: false,
  textDefaults: false,
  endlessQuotients: "decimal",
  numberText: decimalToText,
  dateDefaults: { lenient: false },
  unsetVariables: "error",
  looseDifferences: false,
};

/** A field as an object that a script changes in place. */
export interface HeldValue {
  changed: boolean;
  value: unknown;
}

/** The classes and objects that scripts of every dialect have beside JavaScript's own and the built-in functions. */
export interface ScriptLibrary {
  /** The globals that `install` adds. */
  names: string[];
  /** Those of them that can give text as an object, which must still compare by its text. */
  wrappingNames: string[];
  install(scope: Record<string, unknown>, kit: Kit): void;
  /** Gives wrapped text as a string, and anything else as it is. */
  unwrapText(given: unknown): unknown;
  /** What a built-in function gets for an argument. */
  argumentOf(given: unknown): unknown;
  holdValue(values: ScriptValues, field: Field, value: unknown): HeldValue;
  /** What `row` is where fields are held values. */
  holdRow(held: HeldValue[]): object;
  describeFields(fields: Field[], values: ScriptValues): object;
  /** Runs before a job's script, and makes its objects from the JSON in `$_given`. */
  jobObjects: string;
}

export interface ScriptLanguage {
  dialect: ScriptDialect;
  library: ScriptLibrary;
}

export const scriptLanguages = new Provided<{ load(dialect: DialectName): Promise<ScriptLanguage> }>();
