import { setting } from "../../../../sdk/settings.ts";
import { defineDatabase } from "../../drivers/definition.ts";
import { schemaSetting, serverSettings } from "../../drivers/server-settings.ts";
import { postgres } from "./dialect.ts";

export default defineDatabase({
  label: "PostgreSQL",
  highlighting: "postgresql",
  settings: setting.object({
    ...serverSettings,
    schema: schemaSetting,
    pooler: setting
      .choice(
        "Pooler",
        { transaction: "Shares sessions between transactions", none: "None, or a session for each client" },
        { advanced: true, placeholder: "Detect", description: "As PgBouncer does in transaction mode." },
      )
      .optional(),
  }),
  usualPort: 5432,
  naming: { usualSchema: () => "public" },
  dialect: postgres,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
