import type { FieldType } from "../../../../shared/fields.ts";
import { isNumeric, isTemporal } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";

/** What a file says that a value is. A number is spelt plainly and a time as in ISO 8601, whatever the field's mask. */
export const Kind = { text: 0, number: 1, time: 2, boolean: 3, clock: 4, error: 5 } as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

/** What the format of a workbook's cell says of its number. */
export interface NumberFormat {
  /** How many decimals it always shows. */
  decimals: number;
  hasFraction: boolean;
  currency?: string;
  /** It shows a hundred times the number, with a percent sign. */
  isPercent?: boolean;
  /** It pads the number with zeros, or puts letters or dashes to it. */
  isCode?: boolean;
  /** It is a code by its letters or dashes, which no amount has. */
  isSureCode?: boolean;
  /** The words after the number, such as `kg`. */
  unit?: string;
  /** Its unit is CR or DR, whatever the sign of the number. */
  hidesSign?: boolean;
  /** All its sections for numbers, if any says that the number is a limit or a guess, as `"<"0.0` does. */
  sections?: { condition?: [comparison: string, limit: number]; template: string }[];
  /** The zeros that end its decimals are part of the value, as in the code `1.10`. */
  keepsZeros?: boolean;
  /** Where the digits go, if the number may be a code. */
  templates?: string[];
}

/** A row as a reader found it. Cells and kinds may have holes, which are null and text. */
export interface RawRecord {
  /** Its line or row, from 1. */
  number: number;
  cells: (string | null | undefined)[];
  kinds: (Kind | undefined)[];
  formats?: (NumberFormat | undefined)[];
  /** The columns whose numbers are those of a merged cell above, and whether each stands before the row's own values. */
  mergedNumbers?: Map<number, boolean>;
  /** One of its cells has a formula that adds up other rows of its column. */
  hasSumFormula?: boolean;
  fault?: Failure;
}

export const kindOfType = (type: FieldType): Kind =>
  isNumeric(type) ? Kind.number : isTemporal(type) ? Kind.time : type === "boolean" ? Kind.boolean : Kind.text;

/** A document that breaks the rules of its format. One that came in a field fails its row, and not the run. */
export class Malformed extends Error {
  readonly format: string;
  readonly line: number | undefined;

  constructor(format: string, message: string, line?: number) {
    super(message);
    this.format = format;
    this.line = line;
  }

  in(label: string): Error {
    const place = this.line === undefined ? label : `${label} line ${this.line}`;
    return new Error(`${place} cannot be read as ${this.format}: ${this.message}`, { cause: this });
  }
}
