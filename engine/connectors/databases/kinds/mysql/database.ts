import { setting } from "../../../../sdk/settings.ts";
import { defineDatabase } from "../../drivers/definition.ts";
import { serverSettings } from "../../drivers/server-settings.ts";
import { mysql } from "./dialect.ts";

export default defineDatabase({
  label: "MySQL or MariaDB",
  highlighting: "mysql",
  settings: setting.object({
    ...serverSettings,
    zeroDatesAreNull: setting.flag("Read 0000-00-00 as null", { advanced: true }).optional(),
  }),
  usualPort: 3306,
  naming: { schemas: false },
  dialect: mysql,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
