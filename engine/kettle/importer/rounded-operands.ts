// Kettle converts the second value of a calculation or a comparison to the type of the first, so 3 * 19.99 is 60.
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";
import type { StatedTypes } from "./stated-types.ts";

const CONVERTING = /^(ADD3?|SUBTRACT|MULTIPLY|DIVIDE|PERCENT_\d|COMBINATION_\d)$/i;

/** A type is undefined where no step states it. */
function rounding(
  first: string,
  firstType: string | undefined,
  second: string,
  secondType: string | undefined,
): string[] {
  if ((firstType ?? "integer") !== "integer" || !["float", "decimal"].includes(secondType ?? "float")) return [];
  const opening = firstType ? "As" : "If";
  return [`${opening} ${first} is an Integer, Kettle first rounds any fraction of ${second}. Samovar keeps it`];
}

function inCalculator(node: XmlNode, stated: StatedTypes): string[] {
  const types = new Map(stated);
  return node.all("calculation").flatMap((item) => {
    const [first, ...others] = ["a", "b", "c"].flatMap((letter) => item.text(`field_${letter}`) ?? []);
    const kind = item.text("calc_type") ?? "";
    const type = fieldType(item.text("value_type"));
    // A sum that is stored as an Integer is rounded in any case, and one that is stored as text mostly joins texts.
    const isHarmless = /^ADD/i.test(kind) && (type === "integer" || (type === "text" && !types.has(first)));
    const reasons =
      CONVERTING.test(kind) && !isHarmless
        ? others.flatMap((other) => rounding(first, types.get(first), other, types.get(other)))
        : [];
    types.set(item.text("field_name"), type);
    return reasons;
  });
}

function inCondition(node: XmlNode, types: StatedTypes): string[] {
  const inner = node.all("conditions/condition");
  if (inner.length > 0) return inner.flatMap((each) => inCondition(each, types));
  const [left = "", right, constant = ""] = ["leftvalue", "rightvalue", "value/text"].map((tag) => node.text(tag));
  // Two fields of which nothing is known are mostly text, unless they are compared by size.
  const mayBeNumbers = types.has(left) || types.has(right) || /^[<>]=?$/.test(node.text("function") ?? "");
  if (right) return mayBeNumbers ? rounding(left, types.get(left), right, types.get(right)) : [];
  const constantType = fieldType(node.text("value/type")) ?? "text";
  return /\.\d*[1-9]/.test(constant) ? rounding(left, types.get(left), constant, constantType) : [];
}

/** Where a Calculator or Filter rows step may give another result in Kettle for that reason. */
export function roundedOperands(node: XmlNode, types: StatedTypes): string[] {
  const conditions = node.all("compare/condition").flatMap((condition) => inCondition(condition, types));
  return [...new Set([...inCalculator(node, types), ...conditions])];
}
