import type { z } from "zod";
import type { Failure } from "../../../../shared/run.ts";
import { describeFailure } from "../../../../shared/run.ts";
import { SettingError, withFixes } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Remedy } from "../../../sdk/step.ts";
import { detectionSettings } from "../detection/detect-type.ts";
import { encodingSetting } from "../../files/encoding.ts";
import { compressionSetting } from "../../files/input-file.ts";
import { fileListSettings } from "../../files/list-files.ts";
import type { DocumentFormat } from "../records/documents.ts";
import { childSettings } from "../records/nesting.ts";
import { NO_ROWS, noRowHas, stillMissing, noRowsFix, onlyRowsFix } from "../records/outside-rows.ts";
import type { RawRecord } from "../records/record.ts";
import { Kind, Malformed } from "../records/record.ts";
import { documentSettings, recordFieldSettings, sourceSettings, valueSettings } from "../records/settings.ts";
import type { OuterField } from "./outer-fields.ts";
import { OuterFields } from "./outer-fields.ts";
import { xmlEncoding } from "./parse-xml.ts";
import { rowPath } from "./row-paths.ts";
import { fieldPath, takesName } from "./xml-paths.ts";
import { xmlRows } from "./xml-rows.ts";
import type { Surroundings } from "./xml-rows.ts";
import type { TreeNode } from "./xml-tree.ts";
import { eachOuterValue, eachValue, valueReader } from "./xml-values.ts";
import { LIST_THE_FIELDS } from "../records/retried-faults.ts";

const advanced = true;
const { textField, ...aboutDocuments } = documentSettings;
const { name, ...typing } = recordFieldSettings;

const REPEATED_FIELD = "REPEATED_FIELD";
const repeatFixes = [
  { label: "Join the values", settings: { repeats: "join" } },
  { label: "Take the first", settings: { repeats: "first" } },
];

const field = setting.object({
  name,
  path: setting
    .text("Path", {
      placeholder: "Same name",
      sameAs: "name",
      description: "An XPath from the row: `price`, `@id`, `../@id`.",
    })
    .optional(),
  ...typing,
  asXml: setting
    .flag("Give the element as XML", {
      advanced,
      description: "The field gets the element with its tags, in place of its text.",
    })
    .optional(),
});

export const xmlInputSettings = setting.object({
  file: fileListSettings.file,
  textField,
  rows: setting.text("Rows", { placeholder: "Detect", description: "An XPath, such as `/orders/order`." }).optional(),
  fields: setting.list("Fields", field, { placeholder: "Detected each time the file is read" }).default([]),
  ...childSettings(field),
  repeats: setting
    .choice(
      "If a field repeats",
      { fail: "Fail the row", first: "Take the first", join: "Join them with commas" },
      { advanced },
    )
    .default("fail"),
  missingIsEmpty: setting
    .flag("Missing text is empty", {
      advanced,
      importedOnly: true,
      description: "A text field is then never null, which matters to scripts and to padding.",
    })
    .default(false),
  encoding: encodingSetting.meta({ ...encodingSetting.unwrap().meta(), placeholder: "As the file declares" }),
  compression: compressionSetting,
  ...detectionSettings,
  ...sourceSettings,
  ...aboutDocuments,
  ...valueSettings,
});

export interface XmlInputSettings extends z.output<typeof xmlInputSettings> {
  /** A field that `isList` has all the elements that it finds. */
  fields: (z.output<typeof field> & { isList?: boolean })[];
}

export const isInList = (path: string, list: string) =>
  `${path.replace(/\[\d+\]/g, "")}/`.startsWith(`${list.trim()}/`);

/**
 * Reads the settings' fields from XML. If they were `detected`, a row with any other value fails. If the rows were
 * detected too, so does a document with any other value beside them.
 */
export function xmlFormat(settings: XmlInputSettings, detected: boolean, rowsDetected: boolean): DocumentFormat {
  const { fields, textField, repeats, requirePaths = !textField, rowIfEmpty = false } = settings;
  // An answer of another kind may be an error page, and without a row of nulls it would leave no trace.
  const requiresRows = settings.requirePaths ?? (!textField || !rowIfEmpty);
  if (!settings.rows) throw new SettingError("rows", "Rows needs a path, such as /orders/order");
  const rows = onSetting("rows", () => rowPath(settings.rows!));
  const spelt = fields.map((each) => each.path || each.name);
  const paths = spelt.map((path, index) => onSetting(["fields", index, "path"], () => fieldPath(path, rows)));
  const known = new Set(spelt.map((path) => path.trim().replaceAll("[1]", "")));
  const lists = spelt.filter((_, index) => fields[index].isList);
  // Detected fields have one for each repeat, and any further one is a value outside them.
  const readers = paths.map((path, index) =>
    valueReader(
      path,
      fields[index].asXml ?? false,
      fields[index].isList ? "join" : detected ? "first" : repeats,
      known,
    ),
  );
  const streams = paths.every(({ reach, outer }) => reach === 0 || outer);
  const reach = streams ? 0 : Math.max(...paths.map((path) => path.reach));
  const outerFields = paths.flatMap(({ outer }, index): OuterField[] =>
    streams && outer ? [{ ...outer, index, read: (anchor) => readOuter(index, anchor) }] : [],
  );
  const inner = [...paths.keys()].filter((index) => !outerFields.some((field) => field.index === index));

  function repeatFailure(index: number, value: string): Failure {
    const detail = `${spelt[index]} finds several values. Set "If a field repeats", or choose one, as in ${spelt[index]}[2]`;
    return { code: REPEATED_FIELD, field: fields[index].name, value, reason: "would be left out", detail };
  }

  function readOuter(index: number, anchor: TreeNode): string | undefined {
    const found = readers[index].fresh(anchor);
    if (typeof found !== "object") return found;
    throw withFixes(new Malformed("XML", describeFailure(repeatFailure(index, found.lost)), anchor.line), repeatFixes);
  }

  function recordOf(element: TreeNode): RawRecord {
    const record: RawRecord = { number: element.line, cells: paths.map(() => undefined), kinds: [] };
    for (const index of inner) {
      const found = readers[index].ofRow(element);
      record.cells[index] = typeof found === "object" ? found.first : found;
      if (settings.decimalMark && paths[index].gaveNumber?.()) record.kinds[index] = Kind.number;
      if (typeof found === "object") record.fault ??= repeatFailure(index, found.lost);
    }
    if (!detected) return record;
    eachValue(element, (path, value) => {
      if (known.has(path) || !value || lists.some((list) => isInList(path, list))) return;
      const detail = `at ${path}; ${LIST_THE_FIELDS}`;
      record.fault = { code: "TOO_MANY_FIELDS", reason: "has a value outside the detected fields", value, detail };
    });
    return record;
  }

  function checkOuterElement(name: string): void {
    if (!requiresRows || !rows.levels || takesName(rows.levels[0], name)) return;
    throw withFixes(new Malformed("XML", `its outer element is ${name}, so ${NO_ROWS} ${settings.rows}`), [noRowsFix]);
  }

  /** Refuses a document, given without its rows, that has a value which no row carries. */
  function checkRest(document: TreeNode, hasRows: boolean): void {
    eachOuterValue(document, (path, value) => {
      if (!value.trim() || (known.has(path) && hasRows)) return;
      const message = known.has(path)
        ? `it has a value at ${path}, but no row at ${settings.rows} to carry it. Set Rows`
        : `${path} lies outside the rows at ${settings.rows} and the detected fields. Set Rows, or list the fields`;
      throw withFixes(new Malformed("XML", message), [onlyRowsFix(settings.rows!)]);
    });
  }

  return {
    unit: "line",
    declared: xmlEncoding,
    async *read(text, _label, memory) {
      let missing = [...fields.keys()];
      let found = 0;
      const outer = new OuterFields(outerFields, rows.levels?.length ?? 0, repeats === "join", memory);
      const around: Surroundings = {
        began: checkOuterElement,
        wants: (depth, name) => rowsDetected || outer.wants(depth, name),
        closed(ancestor, depth) {
          outer.closed(ancestor, depth);
          if (rowsDetected && depth === 0) checkRest(ancestor, found > 0);
        },
      };
      function make(element: TreeNode): RawRecord {
        const record = recordOf(element);
        if (outerFields.length > 0) outer.add(record, element);
        found++;
        return record;
      }
      try {
        for await (const made of xmlRows(text, rows, reach, make, around, memory)) {
          for (const records of outerFields.length > 0 ? outer.take() : [made]) {
            missing = stillMissing(missing, records);
            yield records;
          }
        }
      } finally {
        outer.close();
      }
      if (requirePaths && !detected && found > 0 && missing.length > 0)
        throw new Malformed("XML", noRowHas(spelt[missing[0]]));
      if (found === 0 && rowIfEmpty) yield [{ number: 1, cells: [], kinds: [] }];
    },
  };
}

export function repeatRemedies(failures: Failure[]): Remedy[] {
  const cures = ({ code }: Failure) => code === REPEATED_FIELD;
  return failures.some(cures) ? repeatFixes.map((fix) => ({ ...fix, message: "repeat a field", cures })) : [];
}
