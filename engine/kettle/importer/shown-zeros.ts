// Some steps tell 100.50 from 100.5, and some leave a BigNumber other zeros at its end than Kettle's do.
import { reachable } from "../../../shared/graph.ts";
import { fieldType } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";
import type { Drawn } from "./chain-differences.ts";
import { typeOf } from "./chain-differences.ts";
import type { StatedTypes } from "./stated-types.ts";

/** How a step makes a field: whether it chooses a BigNumber's zeros itself, and the fields whose zeros it keeps. */
interface Making {
  choosesZeros?: boolean;
  from?: (string | undefined)[];
}

/** Undefined if the step only hands the field on. */
function makingOf(node: XmlNode, field: string, typesBefore: () => StatedTypes): Making | undefined {
  const type = typeOf(node);
  const item = (path: string, ...tags: string[]) =>
    node.all(path).findLast((each) => tags.map((tag) => each.text(tag)).find(Boolean) === field);
  const isBig = (made: XmlNode) => fieldType(made.text("value_type", "type")) === "decimal";
  const mayBe = (name: string | undefined, wanted: string) => (typesBefore().get(name) ?? wanted) === wanted;
  if (type.endsWith("GroupBy")) {
    const made = item("fields/field", "aggregate");
    return made && { choosesZeros: !/^(COUNT|CONCAT)/.test(typeOf(made)) && mayBe(made.text("subject"), "decimal") };
  }
  if (type === "DBLookup") {
    const made = item("lookup/value", "rename", "name");
    return made && { choosesZeros: /^(BigNumber|Number|None|-|)$/i.test(typeOf(made)) };
  }
  if (type === "CsvInput") {
    const made = item("fields/field", "name");
    // Only a mask with no symbols of its own keeps the number from passing through a float.
    return made && { choosesZeros: isBig(made) && (!made.text("format") || Boolean(made.text("decimal", "group"))) };
  }
  if (type === "Calculator") {
    const made = item("calculation", "field_name");
    return made && { from: isBig(made) ? ["a", "b", "c"].map((letter) => made.text(`field_${letter}`)) : [] };
  }
  if (type === "SelectValues") {
    const changed = item("fields/meta", "rename", "name");
    const name = changed?.text("name") ?? field;
    const source =
      node
        .all("fields/field")
        .find((each) => each.text("rename") === name)
        ?.text("name") ?? name;
    return { choosesZeros: changed && isBig(changed) && mayBe(source, "float"), from: [source] };
  }
  if (!/^(Formula|Janino|Constant|RowGenerator|DataGrid|RowsFromResult|MappingInput|ScriptValue\w*)$/.test(type))
    return undefined;
  const made = item("formula", "replace_field", "field_name") ?? item("fields/field", "rename", "name");
  return made && { choosesZeros: isBig(made) };
}

/** The fields whose zeros a step shows. */
function shownBy(node: XmlNode): string[] {
  const type = typeOf(node);
  if (type === "Janino") {
    const texts = node.all("formula").filter((each) => fieldType(each.text("value_type")) === "text");
    return texts.flatMap(
      (each) =>
        each
          .text("formula_string")
          ?.replaceAll(/"[^"]*"/g, "")
          .match(/\w+/g) ?? [],
    );
  }
  const shows =
    type === "JsonOutput" ||
    (type === "CheckSum" && node.text("evaluationMethod")?.toUpperCase() !== "PENTAHO_STRINGS") ||
    (/^(TextFileOutput|ConcatFields)/.test(type) && node.flag("file/fast_dump"));
  return shows ? node.all("fields/field").flatMap((item) => item.text("name") ?? []) : [];
}

/** Where a step may give another result in Kettle for that reason. */
export function shownZeros(name: string, drawn: Drawn, typesBefore: (step: string) => StatedTypes): string[] {
  return [...new Set(shownBy(drawn.nodes.get(name)!))].flatMap((field) => {
    const earlier = [...reachable(drawn.hops, name, "upstream")].filter((each) => each !== name);
    const sources = new Set([field]);
    for (const source of sources) {
      for (const step of earlier) {
        const { choosesZeros, from = [] } = makingOf(drawn.nodes.get(step)!, source, () => typesBefore(step)) ?? {};
        if (choosesZeros)
          return `If ${field} is a BigNumber, "${step}" may leave it other zeros at the end than in Kettle, which changes what this step gives`;
        for (const each of from) if (each) sources.add(each);
      }
    }
    return [];
  });
}
