import type { Field } from "../../../shared/fields.ts";
import { withoutContent } from "../../../shared/fields.ts";
import { commonContent } from "../../data/widen.ts";
import type { Column } from "../../data/column.ts";
import { keepingConverter } from "../../data/convert.ts";
import { commonKeyType } from "../../data/keys.ts";
import type { Reject } from "../../data/value.ts";
import type { PlanContext } from "../../sdk/step.ts";

/** A field that can hold the values of all of these: of a related type if there is one, or else text. */
export function commonField(fields: Field[], { extraDigits }: PlanContext["conventions"]): Field {
  // A decimal holds any float, and a float does not hold every decimal.
  const needsDecimal = extraDigits === "error" && fields.some(({ type }) => type === "decimal");
  return fields.reduce((common, field) => {
    if (common.type !== field.type) {
      const type = commonKeyType(common.type, field.type) ?? "text";
      const isFloat = !needsDecimal && type === "decimal" && [common.type, field.type].includes("float");
      const byValue = (common.mayBeNumber || field.mayBeNumber) && [common.type, field.type].includes("integer");
      return { name: common.name, type: isFloat ? "float" : type, ...(byValue && { mayBeNumber: true }) };
    }
    const fits = common.length === undefined || (field.length ?? Infinity) <= common.length;
    return {
      ...withoutContent(common),
      ...commonContent(common, field),
      ...(!fits && { length: field.length }),
      ...(field.mayBeNumber && { mayBeNumber: true }),
    };
  });
}

export const widener = (
  from: Field,
  to: Field,
  { conventions }: PlanContext,
): ((column: Column, reject: Reject) => Column) =>
  from.type === to.type ? (column) => column : keepingConverter(from, { ...from, type: to.type }, conventions);
