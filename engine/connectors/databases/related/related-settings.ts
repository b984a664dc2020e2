import type { z } from "zod";
import type { Field } from "../../../../shared/fields.ts";
import { SettingError } from "../../../base/errors.ts";
import { onSetting } from "../../../sdk/field-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import type { PlanContext } from "../../../sdk/step.ts";
import { tableSettings, writeSettings } from "../tables/table-settings.ts";
import type { PathPart } from "./paths.ts";
import { parsePath } from "./paths.ts";

const advanced = true;

const mapping = setting.object({
  field: setting.field("Field").optional(),
  path: setting
    .text("Path", {
      control: "record-path",
      description: "From the table along its foreign keys to a column, as in `customer.contacts[0].phone`.",
    })
    .min(1),
  value: setting
    .text("Fixed value", { advanced, description: "In place of a field. It alone makes no child record." })
    .optional(),
  lookup: setting
    .choice(
      "In a lookup",
      { find: "It must match", create: "Create the record if none matches", fill: "Only write it to a created record" },
      { advanced },
    )
    .default("find"),
  source: setting
    .text("Source of the legacy id", {
      advanced,
      description: "For a path that ends in `@legacy`, where that record's load names a source.",
    })
    .optional(),
});

export const relatedSettings = setting.object({
  ...tableSettings,
  legacyId: setting.field("Legacy id", {
    description: "What the row was known by in the old system. A row whose id is in the log is skipped.",
  }),
  paths: setting
    .list("Paths", mapping, {
      description: "Where each field goes: to a column of the table, or of one that is related to it.",
    })
    .default([]),
  keyField: setting
    .newField("Field for the new id", { description: "Adds the record's primary key, also to rows that are skipped." })
    .optional(),
  changedRows: setting
    .choice(
      "A loaded row that comes again with other values",
      { fail: "Fails", skip: "Is skipped" },
      {
        advanced,
        description:
          "Its records are never updated. Skip it where a field differs at each run, as the time of loading does.",
      },
    )
    .default("fail"),
  similarIds: setting
    .choice(
      "A new legacy id that is spelt nearly like a loaded one",
      { fail: "Fails its row", differ: "Is a different id" },
      {
        advanced,
        description: "Another export of the same list may have 12 for 00012, or change case and outer spaces.",
      },
    )
    .default("fail"),
  logTable: setting
    .text("Log table", {
      advanced,
      description:
        "It maps legacy ids to new ones, and is made if it is missing. Without a schema, it is in that of the loaded table.",
    })
    .min(1)
    .default("samovar_legacy_ids"),
  source: setting
    .text("Source of the legacy ids", {
      advanced,
      description: "Tells apart old tables or systems that go into one table and may use the same ids.",
    })
    .default(""),
  ...writeSettings,
});

export type RelatedSettings = z.output<typeof relatedSettings>;

/** A column of the batches that are loaded. Fixed values follow the incoming fields there. */
export interface Given {
  index: number;
  field: Field;
  isFixed?: boolean;
}

export interface PlannedPath extends Given, Pick<z.output<typeof mapping>, "path" | "lookup" | "source"> {
  parts: PathPart[];
}

/** Checks what can be checked without the database. */
export function planPaths({ paths, legacyId }: RelatedSettings, context: PlanContext) {
  if (paths.length === 0) throw new SettingError("paths", "Give at least one field its path");
  const given = (index: number): Given => ({ index, field: context.input[index] });
  const fixedValues: string[] = [];
  const planned = paths.map(({ field, value, ...rest }, at): PlannedPath => {
    const parts = onSetting(["paths", at, "path"], () => parsePath(rest.path));
    if ((field === undefined) === (value === undefined))
      throw new SettingError(["paths", at, "field"], `Give ${rest.path} either a field or a fixed value`);
    if (field !== undefined) return { ...rest, parts, ...given(context.field(field, ["paths", at, "field"])) };
    const index = context.input.length + fixedValues.push(value!) - 1;
    return { ...rest, parts, index, field: { name: rest.path, type: "text" }, isFixed: true };
  });
  return { paths: planned, fixedValues, legacyId: given(context.field(legacyId, "legacyId")) };
}

export type PlannedPaths = ReturnType<typeof planPaths>;
