import type { Batch } from "../../../data/batch.ts";
import { asText } from "../../../data/column.ts";
import { TextColumn } from "../../../data/text-column.ts";
import { splitTexts } from "../../../data/text-edit.ts";
import type { Reject } from "../../../data/value.ts";
import { asTextTerm } from "../../../compute/expression/coerce.ts";
import { fieldTerm } from "../../../compute/expression/compile.ts";
import { partSettings, planParts } from "../../../compute/expression/parts.ts";
import { quoteText } from "../../../compute/expression/references.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const advanced = true;

function unquoted(piece: string, enclosure: string): string {
  const quote = quoteText(enclosure);
  const size = `length(${quoteText(enclosure)})`;
  const inner = `substring(${piece}, ${size} + 1, length(${piece}) - 2 * ${size})`;
  const enclosed = `starts_with(${piece}, ${quote}) and ends_with(${piece}, ${quote}) and ${piece} <> ${quote}`;
  return `if(${enclosed}, replace(${inner}, ${quote} & ${quote}, ${quote}), ${piece})`;
}

export default defineStep({
  label: "Split field",
  icon: "columns-3",
  help: "Cuts a field at a separator into several fields, which take its place. Missing parts are null.",
  keywords: ["split fields", "text to columns", "field splitter"],
  settings: setting.object({
    field: setting.field(),
    separator: setting.text("Separator", { description: "The text at which the field is cut." }).min(1).default(","),
    fields: setting
      .list(
        "Parts",
        setting.object({
          ...partSettings,
          prefix: setting
            .text("Starts with", { advanced, description: "Finds the part by its start, as in `size=`." })
            .optional(),
          keepPrefix: setting
            .flag("Keep that start", {
              advanced,
              description: "Otherwise the text that the part starts with is cut off.",
            })
            .default(false),
        }),
        { description: "The fields to make of the pieces." },
      )
      .min(1),
    extraParts: setting
      .choice("More parts than fields", { fail: "Fail the row", last: "Stay in the last field", drop: "Are dropped" })
      .default("fail"),
    keepField: setting.flag("Keep the field too", { description: "It stays, just before its parts." }).default(false),
    enclosure: setting
      .text("Enclosure", { advanced, description: "A part between two of these may hold the separator." })
      .optional(),
    escape: setting
      .text("Escape", { advanced, description: "A separator that follows this is part of the text." })
      .optional(),
    keepEnclosure: setting
      .flag("Keep the enclosure", { advanced, description: "Otherwise it is taken off both ends of a part." })
      .default(false),
  }),
  caption: ({ field, fields }) => `${field} → ${fields.map(({ name }) => name).join(", ")}`,

  plan({ field, separator, fields, extraParts, keepField, enclosure, keepEnclosure, escape }, context) {
    const text = asTextTerm(fieldTerm(field, context, "field"), context);
    const byPrefix = fields.some(({ prefix }) => prefix);
    const splitting = {
      separator: Buffer.from(separator),
      quote: enclosure ? Buffer.from(enclosure) : undefined,
      escape: escape ? Buffer.from(escape) : undefined,
      prefixes: fields.map(({ prefix = "" }) => (byPrefix ? Buffer.from(prefix) : undefined)),
      keepsRest: extraParts === "last",
    };
    const plain = fields.map(({ prefix: _prefix, keepPrefix: _keepPrefix, ...part }) => part);
    const parts = planParts(plain, context, (written, index) => {
      const piece = escape ? `replace(${written}, ${quoteText(escape + separator)}, ${quoteText(separator)})` : written;
      const { prefix, keepPrefix } = fields[index];
      if (prefix) return keepPrefix ? piece : `substring(${piece}, length(${quoteText(prefix)}) + 1)`;
      return enclosure && !keepEnclosure ? unquoted(piece, enclosure) : piece;
    });
    const at = context.field(field, "field");
    const arrange = <Item>(old: Item[], made: Item[]) => old.toSpliced(at, 1, ...(keepField ? [old[at]] : []), ...made);

    function process(batch: Batch, reject: Reject) {
      const whole = asText(text.evaluate(batch, reject));
      const failure = { field: text.name, reason: "has more parts than there are fields", code: "TOO_MANY_PARTS" };
      const pieces = splitTexts(whole.slices, splitting, (row) => {
        if (extraParts !== "drop") reject(row, { ...failure, value: String(whole.get(row)) });
      });
      const made = parts.read(
        batch,
        pieces.map((piece) => TextColumn.fromSlices(piece)),
        reject,
      );
      return batch.with(arrange<number | (typeof made)[number]>([...context.input.keys()], made));
    }
    return { kind: "stateless", fields: arrange(context.input, parts.fields), open: () => ({ process }) };
  },

  examples: [
    {
      title: "A name and a number",
      settings: {
        field: "item",
        enclosure: '"',
        fields: [{ name: "name" }, { name: "count", type: "integer", trim: "both" }],
      },
      input: { fields: { item: "text" }, rows: [["tea, 12"], ['"salt, ""fine""",3'], ["rice"], ["a,1,b"]] },
      output: {
        fields: { name: "text", count: "integer" },
        rows: [
          ["tea", 12],
          ['salt, "fine"', 3],
          ["rice", null],
        ],
      },
      rejected: ['item "a,1,b" has more parts than there are fields'],
    },
    {
      title: "Parts that are named, in any order",
      settings: {
        field: "tags",
        separator: ";",
        fields: [
          { name: "size", prefix: "size=" },
          { name: "colour", prefix: "colour=" },
        ],
      },
      input: { fields: { tags: "text" }, rows: [["colour=red;size=M"], ["size=L"]] },
      output: {
        fields: { size: "text", colour: "text" },
        rows: [
          ["M", "red"],
          ["L", null],
        ],
      },
    },
  ],
});
