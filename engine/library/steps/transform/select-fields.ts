import type { z } from "zod";
import { isNumeric, isTemporal, withoutContent } from "../../../../shared/fields.ts";
import type { Field } from "../../../../shared/fields.ts";
import type { Failure } from "../../../../shared/run.ts";
import { asWrittenConverter, isLoss } from "../../../connectors/formats/records/written-numbers.ts";
import { keepingConverter } from "../../../data/convert.ts";
import { keepingDigits } from "../../../data/float-digits.ts";
import { byteWriter, carriesSpelling, fieldAfterReading } from "../../../data/spelling.ts";
import { dropScaleSetting, fieldFormatSettings, onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { spellingRemedies } from "../../../sdk/spelling-remedies.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { defineStep } from "../../../sdk/step.ts";

const entry = setting.object({
  field: setting.field(),
  rename: setting.newField("Rename to", { placeholder: "Same" }).optional(),
  type: setting.type("Type", { placeholder: "Same" }).optional(),
  ...fieldFormatSettings,
  keepZeros: setting
    .flag("Keep numbers as written", {
      advanced: true,
      description: "When text becomes a number, 1.10 keeps its zero, and 007 fails its row rather than become 7.",
    })
    .optional(),
  amongOthers: setting
    .flag("Leave it among the other fields", {
      advanced: true,
      importedOnly: true,
      description: "It is changed, but not moved ahead with the listed fields.",
    })
    .optional(),
  dropScale: dropScaleSetting,
});

function changed(from: Field, given: z.output<typeof entry>, context: PlanContext): Field {
  const { field: _, rename, amongOthers: __, keepZeros: ___, dropScale, ...change } = given;
  const type = change.type ?? from.type;
  const carries = carriesSpelling(from.type, type, context.conventions);
  const kept = change.type === "text" ? withoutContent(from) : from;
  const likeKettle = context.conventions.defaultMasks === "kettle";
  // By Kettle's masks, a boolean's length chooses between Y and true.
  const sized = type === "boolean" && likeKettle && { length: from.length };
  // By them too, a number that was an integer is padded without decimals.
  const wasWhole = likeKettle && from.type === "integer" && type !== "integer" && isNumeric(type);
  const whole = wasWhole && change.length && !dropScale ? { scale: change.scale ?? 0 } : undefined;
  const { length, ...field } = { ...(carries && kept), ...sized, ...change, ...whole, name: rename ?? from.name, type };
  // The decimals that are stated for text say nothing of the number in it. A Timestamp's say how it is spelt.
  const isTimestamp = isTemporal(from.type) && (from.scale ?? 0) > 3;
  // One that is made a Date is spelt as such, but keeps its values.
  const becomesDate = likeKettle && isTimestamp && change.type === "datetime" && change.scale === undefined;
  const isStale = (dropScale && !isTimestamp) || becomesDate || (from.type === "text" && type !== "text");
  if (becomesDate) field.holdsTimestamps = true;
  if (!isTemporal(type)) delete field.holdsTimestamps;
  if (isStale && change.scale === undefined) delete field.scale;
  if (change.rounding || change.scale !== undefined) delete field.mayBeCode;
  return length ? { ...field, length } : field;
}

export default defineStep({
  label: "Select fields",
  icon: "columns-3",
  help: "Chooses, orders, renames and removes fields, and changes their type or mask. A field that is listed twice is copied.",
  keywords: ["select values", "rename", "remove", "reorder", "convert", "cast", "change type", "format", "metadata"],
  settings: setting.object({
    fields: setting.list("Fields", entry, { placeholder: "All fields" }).default([]),
    others: setting
      .choice("Other fields", {
        drop: "Drop them",
        keep: "Keep all in their order",
        after: "Put them after these",
        "after-by-name": "Put them after these, by name",
      })
      .default("drop"),
    remove: setting.list("Remove", setting.field(), { description: "Fields that do not go on." }).default([]),
  }),
  caption: ({ fields, remove }) =>
    [...fields.map(({ field, rename }) => rename ?? field), ...remove.map((field) => `−${field}`)].join(", "),
  plan({ fields, others, remove }, context) {
    const { input, conventions } = context;
    const listed = fields.map((given, at) => {
      const index = context.field(given.field, ["fields", at, "field"]);
      const from = input[index];
      const field = changed(input[index], given, context);
      const convert = onSetting(["fields", at, given.mask ? "mask" : "type"], () => {
        if (given.mask && field.type !== "text" && field.type !== "binary") byteWriter(field, conventions);
        if (from.type === field.type) return undefined;
        const change = (given.keepZeros ? asWrittenConverter : keepingConverter)(from, field, conventions);
        return keepingDigits(from, field, conventions, change);
      });
      const isRead = from.type === "text" && field.type !== "text" && conventions.carriedMasks === "same-type";
      return {
        index,
        field: isRead ? fieldAfterReading(field, conventions) : field,
        convert,
        stays: others === "keep" || (others !== "drop" && given.amongOthers),
      };
    });
    const removed = remove.map((name, at) => context.field(name, ["remove", at]));
    const indexes = others === "drop" && listed.length > 0 ? [] : [...input.keys()];
    if (others === "after-by-name") indexes.sort((a, b) => (input[a].name < input[b].name ? -1 : 1));
    const rest = indexes.flatMap((index) => {
      const own = listed.filter((each) => each.index === index);
      if (own.length > 0) return own.filter(({ stays }) => stays);
      return removed.includes(index) ? [] : [{ index, field: input[index], convert: undefined, stays: true }];
    });
    const chosen = [...listed.filter(({ stays }) => !stays), ...rest];
    return {
      kind: "stateless",
      fields: chosen.map(({ field }) => field),
      open: () => ({
        process: (batch, reject) =>
          batch.with(chosen.map(({ index, convert }) => convert?.(batch.column(index), reject) ?? index)),
      }),
    };
  },
  remedies: ({ fields }, failures, context) =>
    fields.flatMap((given, at) => {
      const from = context.input[context.field(given.field, ["fields", at, "field"])];
      if (from.type !== "text") return [];
      const field = changed(from, given, context);
      const cures = (failure: Failure) => failure.field === field.name && isLoss(failure.code);
      const { keepZeros, ...lenient } = given;
      if (keepZeros && failures.some(cures)) {
        const settings = { fields: fields.with(at, lenient) };
        return { label: "Let them change", message: "would change as numbers", settings, cures };
      }
      return spellingRemedies(field, failures, context.conventions, (alsoAccept) => ({
        fields: fields.with(at, { ...given, alsoAccept }),
      }));
    }),
  examples: [
    {
      title: "Choose, order and rename",
      settings: { fields: [{ field: "city" }, { field: "name", rename: "customer" }] },
      input: { fields: { id: "integer", name: "text", city: "text" }, rows: [[1, "Ana", "Porto"]] },
      output: { fields: { city: "text", customer: "text" }, rows: [["Porto", "Ana"]] },
    },
    {
      title: "Turn text into a decimal and a date",
      settings: {
        fields: [
          { field: "price", type: "decimal" },
          { field: "day", type: "date", mask: "dd/MM/yyyy" },
        ],
        others: "keep",
        remove: ["note"],
      },
      input: {
        fields: { day: "text", note: "text", price: "text" },
        rows: [
          ["29/02/2024", "a", "4.50"],
          ["01/03/2024", "b", "1.204,50"],
        ],
      },
      output: { fields: { day: "date", price: "decimal" }, rows: [["2024-02-29", "4.5"]] },
      rejected: ['price "1.204,50" is not a decimal (expected like 1204.50)'],
    },
    {
      title: "Refuse a code that only looks like a number",
      settings: { fields: [{ field: "count", type: "integer", keepZeros: true }] },
      input: { fields: { count: "text" }, rows: [["70"], ["007"]] },
      output: { fields: { count: "integer" }, rows: [[70]] },
      rejected: ['count "007" would lose its leading zeros as a number'],
    },
  ],
});
