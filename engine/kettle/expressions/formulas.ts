import type { Field, FieldType } from "../../../shared/fields.ts";
import { quoteField } from "../../compute/expression/references.ts";
import type { MappedStep, MappingContext } from "../mapping/mapping.ts";
import type { XmlNode } from "../mapping/xml.ts";
import type { Code } from "./code.ts";
import { call, Untranslatable } from "./code.ts";

export interface Formula extends Omit<Field, "name" | "type"> {
  field: string;
  expression: string;
  type?: FieldType;
  temporary?: boolean;
  keepBoth?: boolean;
  leastLength?: number | string;
}

type Extras = Omit<Formula, "field" | "expression">;

const textOf = (code: Code | string) => (typeof code === "string" ? code : code.text);

/** Kettle adds a field even if its name is taken. */
export const added = (field: string, code: Code | string, extras?: Extras): Formula => ({
  field,
  expression: textOf(code),
  ...extras,
  keepBoth: true,
});

export const replaced = (field: string, code: Code | string, extras?: Extras): Formula => ({
  field,
  expression: textOf(code),
  ...extras,
});

/** Gives a field a new value in the type that it has. */
export const assigned = (field: string, code: Code | string, ...mask: string[]) =>
  replaced(field, call("to_type_of", quoteField(field), code, ...mask));

export const formulaStep = (
  formulas: Formula[],
  others?: { remove?: string[]; oneRow?: boolean; lengthFrom?: string[] },
): MappedStep => ({
  type: "formula",
  settings: { formulas, ...others },
});

/** The elements at `path` that name a field in `tag`. Dialogs leave empty lines behind. */
export const named = (node: XmlNode, path = "fields/field", tag = "name") =>
  node.all(path).flatMap((item) => {
    const name = item.text(tag);
    return name === undefined ? [] : [{ name, item }];
  });

/** What `translate` makes of some source, or null once the reason why it cannot has been reported. */
export function translated(source: string, context: MappingContext, translate: (source: string) => Code): string {
  try {
    return translate(source).text;
  } catch (error) {
    if (!(error instanceof Untranslatable)) throw error;
    context.unsupported(`${error.message}, in: ${source.trim().slice(0, 200)}`);
    return "null";
  }
}

const trimmers: Record<string, string> = { left: "trim_left", right: "trim_right", both: "trim" };

export function trimmedAs(code: Code, item: XmlNode): Code {
  const side = item.text("trim_type", "trimtype")?.trim().toLowerCase() ?? "";
  return Object.hasOwn(trimmers, side) ? call(trimmers[side], code) : code;
}
