import { setting } from "../../../../sdk/settings.ts";
import { defineDatabase } from "../../drivers/definition.ts";
import { serverSettings } from "../../drivers/server-settings.ts";
import { sqlserver } from "./dialect.ts";

export default defineDatabase({
  label: "SQL Server",
  highlighting: "transact-sql",
  settings: setting.object({
    ...serverSettings,
    instance: setting.text("Named instance", { advanced: true }).optional(),
  }),
  usualPort: 1433,
  naming: { scheme: "mssql", usualSchema: () => "dbo" },
  dialect: sqlserver,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
