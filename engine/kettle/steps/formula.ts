import { quoteField } from "../../compute/expression/references.ts";
import type { Code } from "../expressions/code.ts";
import { atom, call } from "../expressions/code.ts";
import { added, assigned, formulaStep, replaced, translated } from "../expressions/formulas.ts";
import { translateJava } from "../expressions/java.ts";
import { dated, translateSpreadsheet } from "../expressions/spreadsheet.ts";
import type { MappingContext, Mappings, StepMapping } from "../mapping/mapping.ts";
import { computedFormat, defaultNumberMasks, fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

type Translate = (source: string, item: XmlNode, context: MappingContext) => Code;

/** A result that replaces a field keeps that field's type. */
const formulas =
  (translate: Translate): StepMapping =>
  (node, context) =>
    formulaStep(
      node.all("formula", "formulas/formula").flatMap((item) => {
        const [name, target] = [item.text("field_name"), item.text("replace_field")];
        if (name === undefined && target === undefined) return [];
        const type = fieldType(item.text("value_type"));
        const code = translated(item.text("formula_string", "formula") ?? "", context, (source) =>
          translate(source, item, context),
        );
        const format = computedFormat(item);
        // A Number has the precision that is stated here, and never that of the field that it copies or replaces.
        const { scale } = format;
        const size = type === "float" && (scale === undefined ? { dropScale: true } : { scale });
        if (target === undefined) return added(name!, code, { type, ...format, ...size });
        // In Hop, later formulas may also use the result by its own name.
        const alias = context.dialect === "hop" && name !== undefined && name !== target ? [name] : [];
        return [
          { ...assigned(target, code), ...size },
          ...alias.map((own) => replaced(own, quoteField(target), { temporary: true })),
        ];
      }),
    );

export default {
  Formula: formulas((source, item, { dialect }) => {
    const type = fieldType(item.text("value_type"));
    const code = translateSpreadsheet(source, {
      blanks: dialect === "hop" && !item.flag("set_na"),
      variables: dialect === "hop",
    });
    if (type === "datetime") return dated(code);
    if (type === "integer" && code.gives !== "whole")
      return dialect === "hop" ? call("round", code, "0", "'half-up'") : call("truncate", code);
    if (type !== "text" || code.gives === "text") return code;
    if (dialect === "hop") return call("plain_text", code);
    // Whatever a formula works out is a BigNumber, even a year or a length.
    const isWorkedOut = code.gives === "whole" || (!code.gives && code.strength < atom("").strength);
    return isWorkedOut ? call("to_text", code, `'${defaultNumberMasks.decimal}'`) : call("default_text", code);
  }),
  Janino: formulas(translateJava),
} satisfies Mappings;
