import type { FieldType, Spelling } from "../../../../shared/fields.ts";
import { isTemporal } from "../../../../shared/fields.ts";
import { spellingOf } from "../../../data/spelling.ts";
import { convert } from "../coerce.ts";
import type { Functions } from "../define.ts";
import { fixedText } from "../define.ts";
import type { Scope, Term } from "../term.ts";
import { constantOf, fieldOf } from "../term.ts";

/** After the mask come the symbols of a number, or the language of a date. Null leaves one as it is. */
function spellingFrom(terms: Term[], ofTime: boolean): Spelling {
  const [mask, second, third] = terms.map((term) => (term.constant === null ? undefined : fixedText(term)));
  return spellingOf(ofTime ? { mask, locale: second } : { mask, decimalSymbol: second, groupingSymbol: third });
}

const plain = { value: "any" } as const;
const masked = { ...plain, "mask?": "text" } as const;
const withSymbols = { ...masked, "decimal_symbol?": "text", "grouping_symbol?": "text" } as const;
const withLanguage = { ...masked, "language?": "text" } as const;

const conversion = (type: FieldType) => ({
  gives: type,
  compile([value, ...rest]: Term[], scope: Scope) {
    const spelling = spellingFrom(rest, isTemporal(type) || isTemporal(value.type));
    const { evaluate, constant } = convert(value, { ...spelling, type }, scope);
    return { type, evaluate, constant };
  },
});

export default {
  to_text: {
    ...conversion("text"),
    takes: withSymbols,
    help: "A value as text, by a mask or as its field is spelt. For a date, a language may follow the mask.",
    example: ["to_text(1204.5, '#,##0.00', ',', '.')", "1.204,50"],
    knownAs: ["text", "format", "to_char", "to_string", "to_varchar", "str"],
  },
  to_integer: {
    ...conversion("integer"),
    takes: withSymbols,
    help: "A value as an integer.",
    example: ["to_integer('007')", 7],
    knownAs: ["to_int", "to_bigint"],
  },
  to_decimal: {
    ...conversion("decimal"),
    takes: withSymbols,
    help: "A value as an exact decimal.",
    example: ["to_decimal('1.204,50', '#,##0.00', ',', '.')", "1204.5"],
    knownAs: ["value", "to_number", "to_numeric"],
  },
  to_float: {
    ...conversion("float"),
    takes: withSymbols,
    help: "A value as a float.",
    example: ["to_float('2.5')", 2.5],
    knownAs: ["to_double"],
  },
  to_boolean: {
    ...conversion("boolean"),
    takes: masked,
    help: "A value as true or false.",
    example: ["to_boolean('yes')", true],
  },
  to_date: {
    ...conversion("date"),
    takes: withLanguage,
    help: "A value as a date, without any time of day.",
    example: ["to_date('29/02/2024', 'dd/MM/yyyy')", "2024-02-29"],
    knownAs: ["datevalue"],
  },
  to_datetime: {
    ...conversion("datetime"),
    takes: withLanguage,
    help: "A value as a date and a time of day.",
    example: ["to_datetime('2024-02-29 13:45:00')", "2024-02-29T13:45:00"],
  },
  to_instant: {
    ...conversion("instant"),
    takes: withLanguage,
    help: "A value as an instant. One with no offset is in the flow's zone.",
    example: ["to_instant('2024-02-29T13:45:00+01:00')", "2024-02-29T12:45:00Z"],
  },
  to_binary: {
    ...conversion("binary"),
    takes: plain,
    help: "Text as its bytes in UTF-8.",
    example: ["to_hex(to_binary('A'))", "41"],
  },
  type_of: {
    takes: plain,
    help: "The name of a value's type.",
    example: ["type_of(7 / 2)", "decimal"],
    gives: "text",
    compile: ([value]) => constantOf("text", value.type),
  },
  to_type_of: {
    takes: { model: "any", ...masked },
    help: "A value in the type of another, and with its spelling. A mask, if given, is only for this conversion.",
    example: ["to_type_of(0, '42')", 42],
    compile([model, value, ...mask], scope) {
      const { type } = model;
      const spelling = mask.length > 0 ? spellingFrom(mask, true) : value.type === "text" ? spellingOf(model) : {};
      const { evaluate, constant } = convert(value, { ...spelling, type }, scope);
      // Only with a length does the model's scale spell a decimal. Otherwise the value has its own zeros.
      const hasOwnZeros = type === "decimal" && !model.length && scope.conventions.decimalZeros === "keep";
      const scale = value.type === "decimal" ? value.scale : undefined;
      return { ...fieldOf(model), ...(hasOwnZeros && { scale }), evaluate, constant };
    },
  },
  spelt_for: {
    takes: { model: "any", value: "any", mask: "text" },
    help: "A value to compare with another: as text by the mask if the other is text, and otherwise as it is.",
    example: ["spelt_for('1.50', 1.5, '0.00')", "1.50"],
    compile: ([model, value, mask], scope) =>
      model.type === "text" ? conversion("text").compile([value, mask], scope) : value,
  },
} satisfies Functions;
