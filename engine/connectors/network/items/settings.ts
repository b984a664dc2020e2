import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";
import { jsonField, jsonInputSettings } from "../../formats/json/input-settings.ts";
import { jsonNesting } from "../../formats/json/json-lists.ts";
import type { NestedSettings, Nesting } from "../../formats/records/nesting.ts";
import { childSettings } from "../../formats/records/nesting.ts";
import { valueSettings } from "../../formats/records/settings.ts";
import { xmlNesting } from "../../formats/xml/xml-lists.ts";
import { xmlInputSettings } from "../../formats/xml/xml-reader.ts";

const advanced = true;
const inline = true;
const { repeat: _, ...fieldShape } = jsonField.shape;
const field = setting.object(fieldShape);

const cursorSetting = setting
  .group(
    "Read only what is new",
    {
      field: setting.text("By the field", { inline, placeholder: "updated_at", ownFieldIn: "fields" }).min(1),
      parameter: setting
        .text("Sent as", {
          inline,
          placeholder: "updated_since",
          description: "The query parameter by which the API filters. Or write `{cursor}` in the address or the body.",
        })
        .optional(),
      start: setting.text("The first run reads from", { advanced, placeholder: "The beginning" }).optional(),
      lookBackMinutes: setting
        .count("Look back minutes", {
          advanced,
          inline,
          placeholder: "60, or with no zone 120",
          description: "For a time: how late an item may appear, and still be found.",
        })
        .optional(),
      lookBackIds: setting
        .count("Look back ids", {
          advanced,
          inline,
          description:
            "For an integer that is no time: how far below the highest an item may appear, and still be found.",
        })
        .default(100),
      mask: setting.mask("Send it spelt as", { advanced, placeholder: "2024-12-31T23:59:59Z" }).optional(),
      staging: setting
        .flag("The target holds only the latest rows", {
          advanced,
          description:
            "Allows a target that each run replaces. Otherwise an empty target makes the step read all again.",
        })
        .default(false),
    },
    { description: "The position is kept in the target, and commits with the rows." },
  )
  .optional();

/** How the answers to a request become rows of their items. */
export const itemSettings = {
  rows: setting
    .text("Items", {
      placeholder: "None: a row for each answer",
      description: "The path to the list in each answer, such as `$.data[*]`, or `$` if the answer is one item.",
    })
    .optional(),
  fields: setting
    .list("Fields", field, { description: "The values to take from each item of the answer." })
    .default([]),
  ...childSettings(field),
  cursor: cursorSetting,
  format: setting.choice("The answers are", { json: "JSON", xml: "XML" }, { advanced }).default("json"),
  repeats: xmlInputSettings.shape.repeats.meta({
    ...xmlInputSettings.shape.repeats.unwrap().meta(),
    when: { format: ["xml"] },
  }),
  halfCharacters: jsonInputSettings.shape.halfCharacters.meta({
    ...jsonInputSettings.shape.halfCharacters.unwrap().meta(),
    when: { format: ["json"] },
  }),
  mayLackItems: setting
    .flag("An answer without items may leave their list out", {
      advanced,
      description:
        "Otherwise a first answer that lacks the list is taken for an error, and so is a later page such as {}.",
    })
    .default(false),
  requirePaths: setting
    .flag("Fail if a path finds nothing", {
      advanced,
      description:
        "For a listed field that no item of a run has. Unless this is set, 50 items or more fail the run, and fewer give a warning.",
    })
    .optional(),
  exampleFile: setting
    .file("Example answer", {
      advanced,
      description: "To detect the fields in, where no request can be sent for that.",
    })
    .optional(),
  ...valueSettings,
};

export type ItemSettings = z.output<z.ZodObject<typeof itemSettings>>;

export const givesItems = ({ rows, fields, children }: ItemSettings) => !!rows || fields.length + children.length > 0;

/** The items of answers are read as JSON input or XML input reads the documents in a field. */
export function readingOf(given: ItemSettings): { nesting: Nesting<NestedSettings>; settings: NestedSettings } {
  const { format, rows, fields, children, key, missingLists, repeats, exampleFile, keepZeros, badValues } = given;
  const [nesting, schema] = format === "xml" ? [xmlNesting, xmlInputSettings] : [jsonNesting, jsonInputSettings];
  const own = { rows, fields, children, key, missingLists, repeats, exampleFile, keepZeros, badValues };
  return {
    nesting: nesting as unknown as Nesting<NestedSettings>,
    settings: {
      ...schema.parse({ textField: "answer" }),
      ...own,
      ...(format === "json" && { halfCharacters: given.halfCharacters }),
      binaryAsBase64: true,
    },
  };
}
