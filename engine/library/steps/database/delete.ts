import { changeRemedies, planChanges } from "../../../connectors/databases/changes/change-step.ts";
import { keysSetting, matchSettings } from "../../../connectors/databases/keys/key-settings.ts";
import { commitRowsSetting, tableCaption, tableSettings } from "../../../connectors/databases/tables/table-settings.ts";
import { setting } from "../../../sdk/settings.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "Delete",
  icon: "trash-2",
  help: "Deletes all the rows of a table that match a row's keys. A step beside it that inserts into the same table waits until it has finished.",
  keywords: ["database", "sql", "remove"],
  settings: setting.object({ ...tableSettings, keys: keysSetting, ...matchSettings, commitRows: commitRowsSetting }),
  caption: tableCaption,
  remedies: changeRemedies,
  plan: (given, context) =>
    planChanges(given, context, { intents: () => () => "delete", mayInsert: false, onlyDeletes: true }),
  examples: [
    {
      title: "Delete what is older than a day",
      sql: "CREATE TABLE visits (day DATE); INSERT INTO visits VALUES ('2024-01-31'), ('2024-02-01')",
      settings: { connection: "db", table: "visits", keys: [{ column: "day", comparison: "<", field: "oldest" }] },
      input: { fields: { oldest: "date" }, rows: [["2024-02-01"]] },
      output: { fields: { oldest: "date" }, rows: [["2024-02-01"]] },
      queries: { "SELECT * FROM visits": [["2024-02-01"]] },
    },
  ],
});
