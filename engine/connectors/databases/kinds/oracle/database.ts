import { setting } from "../../../../sdk/settings.ts";
import { defineDatabase } from "../../drivers/definition.ts";
import { schemaSetting, serverSettings } from "../../drivers/server-settings.ts";
import { oracle } from "./dialect.ts";

export default defineDatabase({
  label: "Oracle",
  highlighting: "plsql",
  settings: setting.object({
    ...serverSettings,
    database: setting.text("Database", { description: "The service name." }).optional(),
    schema: schemaSetting,
    sid: setting.flag("The database is a SID", { advanced: true }).optional(),
    number38AsInteger: setting
      .flag("NUMBER(38) is an integer", {
        advanced: true,
        importedOnly: true,
        description: "Imported steps then read such a column, as Oracle's INTEGER is, as Kettle does by default.",
      })
      .optional(),
  }),
  usualPort: 1521,
  naming: { usualSchema: (user) => user.toUpperCase() },
  dialect: oracle,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
