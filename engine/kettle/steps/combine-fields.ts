import { quoteField, quoteTemplate, quoteText } from "../../compute/expression/references.ts";
import type { Code } from "../expressions/code.ts";
import { atom, call, chain, not } from "../expressions/code.ts";
import { added, formulaStep, named, trimmedAs } from "../expressions/formulas.ts";
import type { MappingContext, Mappings } from "../mapping/mapping.ts";
import { declaredField, withHexCharacters } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

function joined(parts: (Code | string)[], separator: string): Code {
  const all = separator === "" ? parts : parts.flatMap((part) => [quoteTemplate(separator), part]).slice(1);
  return all.length > 1 ? chain("&", all) : call("concat", ...all);
}

/** A field as Concat fields writes it. Kettle's writes as its text files do; Hop's only trims. */
function written(name: string, item: XmlNode, node: XmlNode, separator: string, { dialect }: MappingContext): Code {
  const { type, mask, decimalSymbol, groupingSymbol, length } = declaredField(item);
  const formats = !node.flag("file/fast_dump");
  const spelling = (type === "datetime" ? [mask] : [mask, decimalSymbol, groupingSymbol]).map((text) =>
    text ? quoteText(text) : "null",
  );
  const given = spelling.slice(0, spelling.findLastIndex((text) => text !== "null") + 1);
  let code =
    type !== "text" && formats && dialect === "kettle" && given.length > 0
      ? call("to_text", quoteField(name), ...given)
      : atom(quoteField(name));
  if (formats) code = trimmedAs(code, item);
  if (formats && type === "text" && length && dialect === "kettle")
    code = call("pad_right", call("left", code, String(length)), String(length));

  const enclosure = withHexCharacters(node.text("enclosure") ?? "");
  const forced = node.flag(["enclosure_forced", "force_enclosure"]);
  const encloses =
    dialect === "hop"
      ? forced
      : type === "text" && formats && !node.flag("file/pad") && (forced || !node.flag("enclosure_fix_disabled", true));
  if (encloses && enclosure)
    code = call("enclose", code, quoteTemplate(enclosure), ...(forced ? [] : [quoteTemplate(separator)]));
  const ifNull = item.text("nullif");
  return ifNull === undefined ? code : call("coalesce", call("to_text", code), quoteText(ifNull));
}

/** Kettle saves the binary form as `binay`. */
const digestForms: Record<string, (hex: Code) => Code> = {
  hexadecimal: (hex) => hex,
  binary: (hex) => call("from_hex", hex),
  binay: (hex) => digestForms.binary(hex),
  string: (hex) => call("byte_list", call("from_hex", hex), "'-'"),
};

function checksum(node: XmlNode, context: MappingContext): Code {
  const old = context.dialect === "kettle" && node.flag("oldChecksumBehaviour", true);
  const method = node.text("evaluationMethod")?.toUpperCase() ?? (old ? "NATIVE_STRINGS" : "BYTES");
  const spelt = (field: string) => {
    if (method === "NATIVE_STRINGS") return call("java_text", field);
    return method === "PENTAHO_STRINGS" ? call("java_text", call("to_text", field)) : field;
  };
  const body = joined(
    named(node).map(({ name }) => spelt(quoteField(name))),
    node.text("fieldSeparatorString", "separator") ?? "",
  );
  const [prefix, suffix] = ["prefix", "suffix"].map((tag) => (node.text(tag) ? [quoteTemplate(node.text(tag)!)] : []));
  const text = chain("&", [...prefix, body, ...suffix]);
  const algorithm = (node.text("checksumtype") ?? "CRC32").toLowerCase().replace("-", "");
  if (algorithm === "crc32" || algorithm === "adler32") return call(algorithm, text);
  const form = node.text("resultType")?.toLowerCase() ?? "string";
  if (form === "hexadecimal" && context.dialect === "kettle" && node.flag("compatibilityMode", true))
    context.unsupported(
      "Compatibility mode spells a digest wrongly, in a way that depends on the machine. Turn it off",
    );
  return (digestForms[form] ?? digestForms.string)(call("hash", text, quoteText(algorithm)));
}

export default {
  ConcatFields(node, context) {
    const items = named(node);
    if (items.length === 0) context.unsupported("No fields are listed. List those to join");
    if (node.flag("header") || node.flag("footer") || node.text("endedLine") || node.number("file/splitevery"))
      context.unsupported("Header, footer and ending rows have no counterpart");
    const separator = withHexCharacters(node.text("separator") ?? "");
    const parts = items.map(({ name, item }) => written(name, item, node, separator, context));
    const length = node.number("ConcatFields/targetFieldLength") ?? 0;
    const target = node.text("ConcatFields/targetFieldName") ?? "";
    const remove = node.flag("ConcatFields/removeSelectedFields") ? items.map(({ name }) => name) : [];
    return formulaStep([added(target, joined(parts, separator), { length: length > 0 ? length : undefined })], {
      remove,
    });
  },
  CheckSum(node, context) {
    const sum = checksum(node, context);
    // Hop gives no checksum for nothing but nulls.
    const present =
      context.dialect === "hop" ? named(node).map(({ name }) => not(call("exact", quoteField(name), "null"))) : [];
    return formulaStep([
      added(
        node.text("resultfieldName") ?? "checksum",
        present.length > 0 ? call("if", chain("or", present), sum) : sum,
      ),
    ]);
  },
} satisfies Mappings;
