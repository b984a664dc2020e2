import type { z } from "zod";
import type { Batch } from "../../data/batch.ts";
import type { Column } from "../../data/column.ts";
import type { Reject } from "../../data/value.ts";
import { fieldSettings } from "../../sdk/field-settings.ts";
import { setting } from "../../sdk/settings.ts";
import { convert } from "./coerce.ts";
import { compileExpression } from "./compile.ts";
import { quoteField, quoteText } from "./references.ts";
import type { Scope } from "./term.ts";

const advanced = true;

/** A field that is made from a piece of text. */
export const partSettings = {
  ...fieldSettings,
  trim: setting
    .choice("Trim", { none: "No", left: "Left", right: "Right", both: "Both" }, { advanced })
    .default("none"),
  nullIf: setting
    .text("Null if it reads", { advanced, inline: true, description: "Text that stands for no value, such as `N/A`." })
    .optional(),
  ifNull: setting
    .text("If null or empty", { advanced, inline: true, description: "The value to give in its place." })
    .optional(),
};

type Part = z.output<z.ZodObject<typeof partSettings>>;

const trimmers = { none: "", left: "trim_left", right: "trim_right", both: "trim" };

/**
 * Tidies and converts pieces of text, one for each of a step's `fields`. `first` may wrap a piece's expression in
 * what is to be done before that.
 */
export function planParts(parts: Part[], scope: Scope, first = (piece: string, _index: number) => piece) {
  const planned = parts.map(({ trim, nullIf, ifNull, ...field }, index) => {
    const piece = first(quoteField(field.name), index);
    const blankIsEmpty = nullIf === undefined && scope.conventions.nullWords === "default";
    let text = `${trimmers[trim]}(${piece})`;
    if (blankIsEmpty) text = `if(is_blank(${piece}), left(null_if(${piece}, ''), 0), ${text})`;
    if (nullIf !== undefined || ifNull !== undefined || (scope.conventions.emptyTextIsNull && !blankIsEmpty))
      text = `null_if(${text}, ''${nullIf === undefined ? "" : `, ${quoteText(nullIf)}`})`;
    if (ifNull !== undefined) text = `coalesce(${text}, ${quoteText(ifNull)})`;
    const { name } = field;
    const term = compileExpression(text, [{ name, type: "text" }], scope, ["fields", index], (found) =>
      convert({ ...found, name }, field, scope),
    );
    return { field, term };
  });
  return {
    fields: planned.map(({ field }) => field),
    read: (batch: Batch, pieces: Column[], reject: Reject) =>
      planned.map(({ term }, index) => term.evaluate(batch.with([pieces[index]]), reject)),
  };
}
