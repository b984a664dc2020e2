import { named } from "../expressions/formulas.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { declaredField, fieldType, numberOrVariable, withHexCharacters } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

const part = (item: XmlNode) => ({
  ...declaredField(item),
  trim: /^(left|right|both)$/.exec(item.text("trimtype")?.trim().toLowerCase() ?? "")?.[0],
  nullIf: item.text("nullif"),
  ifNull: item.text("ifnull"),
});

function fill(item: XmlNode, value = "value", mask = "mask", empty = ["set_empty_string", "set_type_empty_string"]) {
  const text = item.flag(empty) ? "" : item.text(value);
  return text === undefined ? [] : [{ value: text, mask: item.text(mask) }];
}

const regexFlags = { comment: "x", dotall: "s", multiline: "m" };

export default {
  IfNull(node) {
    const byField = named(node).flatMap(({ name, item }) => fill(item).map((each) => ({ field: name, ...each })));
    const byType = named(node, "valuetypes/valuetype").flatMap(({ name, item }) =>
      fieldType(name) ? fill(item).map((each) => ({ ofType: fieldType(name), ...each })) : [],
    );
    const everywhere = fill(node, "replaceAllByValue", "replaceAllMask", ["setEmptyStringAll"]);
    const fills = node.flag("selectFields") ? byField : node.flag("selectValuesType") ? byType : everywhere;
    return { type: "fill-nulls", settings: { fills } };
  },

  ValueMapper(node) {
    const [into, fallback] = [node.text("target_field"), node.text("non_match_default")];
    // Of two lines with one source, the later counts.
    const values = new Map(
      node.all("fields/field").map((item) => [item.text("source_value"), item.text("target_value")]),
    );
    const longest = Math.max(...[fallback, ...values.values()].map((text) => text?.length ?? 0));
    const isText = (fieldType(node.text("target_type")) ?? "text") === "text";
    return {
      type: "map-values",
      settings: {
        field: node.text("field_to_use"),
        into,
        values: Array.from(values, ([from, to]) => ({ from, to })),
        otherwise: node.flag("keep_original_value_on_non_match", into === undefined && fallback === undefined)
          ? "keep"
          : "default",
        default: fallback,
        resultType: fieldType(node.text("target_type")),
        length: (into !== undefined && isText && longest) || undefined,
      },
    };
  },

  FieldSplitter(node) {
    const items = named(node).map(({ item }) => item);
    const byPrefix = items[0]?.text("id") !== undefined;
    return {
      type: "split-field",
      settings: {
        field: node.text("splitfield"),
        separator: withHexCharacters(node.text("delimiter") ?? ","),
        fields: items.map((item) => ({
          ...part(item),
          ...(byPrefix && { prefix: item.text("id"), keepPrefix: !item.flag("idrem") }),
        })),
        extraParts: "drop",
        // Beside an enclosure, Hop heeds it only in some parts.
        escape: node.text("enclosure") ? undefined : node.text("escape_string"),
        keepField: node.flag("keep_split_field"),
        enclosure: node.text("enclosure"),
        keepEnclosure: node.text("enclosure") !== undefined,
      },
    };
  },

  RegexEval(node, context) {
    if (node.flag("canoneq")) context.unsupported("Canonical equivalence in a pattern has no counterpart");
    const flags = Object.entries(regexFlags)
      .map(([tag, flag]) => (node.flag(tag) ? flag : ""))
      .join("");
    return {
      type: "regex",
      settings: {
        field: node.text("matcher"),
        pattern: (flags && `(?${flags})`) + (node.text("script") ?? ""),
        ignoreCase: node.flag("caseinsensitive"),
        fields: node.flag("allowcapturegroups") ? named(node).map(({ item }) => part(item)) : [],
        result: node.text("resultfieldname"),
        replaceFields: node.flag("replacefields"),
        keepNulls: named(node).some(({ item }) => item.text("ifnull") !== undefined),
      },
    };
  },

  Sequence(node) {
    const field = node.text("valuename");
    if (node.flag("use_database")) {
      const sequence = [node.text("schema"), node.text("seqname")].filter(Boolean).join(".");
      return { type: "database-sequence", settings: { field, connection: node.text("connection"), sequence } };
    }
    const maximum = node.text("max_value")?.trim();
    return {
      type: "sequence",
      settings: {
        field,
        start: numberOrVariable(node, "start_at"),
        increment: numberOrVariable(node, "increment_by"),
        maximum: Number(maximum) > Number.MAX_SAFE_INTEGER ? undefined : numberOrVariable(node, "max_value"),
        // Steps that name no counter share one if their fields have the same name.
        counter: node.text("counter_name") ?? field,
      },
    };
  },

  FieldsChangeSequence: (node) => ({
    type: "sequence",
    settings: {
      field: node.text("resultfieldName"),
      start: numberOrVariable(node, "start"),
      increment: numberOrVariable(node, "increment"),
      restartWhen: named(node).map(({ name }) => name),
    },
  }),
} satisfies Mappings;
