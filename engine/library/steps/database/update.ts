import { changeRemedies, changeShape, planChanges } from "../../../connectors/databases/changes/change-step.ts";
import { compareFirstSetting, keysSetting, matchSettings } from "../../../connectors/databases/keys/key-settings.ts";
import {
  columnsSetting,
  otherFieldsSetting,
  sqlAction,
  tableCaption,
} from "../../../connectors/databases/tables/table-settings.ts";
import {
  tableSettings,
  whenMissingSetting,
  writeSettings,
} from "../../../connectors/databases/tables/table-settings.ts";
import { alterTableSetting } from "../../../connectors/databases/tables/drift.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

const settings = setting.object({
  ...tableSettings,
  alterTable: alterTableSetting,
  keys: keysSetting,
  columns: columnsSetting,
  otherFields: otherFieldsSetting,
  whenMissing: whenMissingSetting,
  foundField: setting.newField("Field for whether it was found", { advanced: true }).optional(),
  ...matchSettings,
  compareFirst: compareFirstSetting,
  ...writeSettings,
});

export default defineStep({
  label: "Update",
  icon: "square-pen",
  help: "Sets columns in all the rows of a table that match a row's keys.",
  keywords: ["database", "sql", "change"],
  settings,
  caption: tableCaption,
  actions: sqlAction(settings, changeShape),
  remedies: changeRemedies,
  plan: (given, context) =>
    planChanges(given, context, {
      intents: () => () => "update",
      mayInsert: false,
      demandsKey: given.whenMissing === "fail" ? ["update"] : [],
      foundField: given.foundField,
    }),
  examples: [
    {
      title: "Change prices",
      sql: "CREATE TABLE prices (sku TEXT PRIMARY KEY, cents INTEGER); INSERT INTO prices VALUES ('a', 100), ('b', 200)",
      settings: { connection: "db", table: "prices", keys: [{ column: "sku" }] },
      input: {
        fields: { sku: "text", cents: "integer" },
        rows: [
          ["b", 250],
          ["z", 1],
        ],
      },
      output: { fields: { sku: "text", cents: "integer" }, rows: [["b", 250]] },
      rejected: ['sku "z" is not in the table prices'],
      queries: {
        "SELECT * FROM prices ORDER BY sku": [
          ["a", 100],
          ["b", 250],
        ],
      },
    },
  ],
});
