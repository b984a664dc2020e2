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
  }),
  usualPort: 1521,
  naming: { usualSchema: (user) => user.toUpperCase() },
  dialect: oracle,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
