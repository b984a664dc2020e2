import { setting } from "../../../../sdk/settings.ts";
import { defineDatabase } from "../../drivers/definition.ts";
import { booleanMaskSetting, timestampsAsDatesSetting } from "../../drivers/server-settings.ts";
import { sqlite } from "./dialect.ts";

export default defineDatabase({
  label: "SQLite",
  highlighting: "sqlite",
  settings: setting.object({
    file: setting.outputFile("File", { local: true, placeholder: "data/warehouse.sqlite" }),
    booleanMask: booleanMaskSetting,
    timestampsAsDates: timestampsAsDatesSetting,
  }),
  naming: { usualSchema: () => "main" },
  dialect: sqlite,
  driver: async (options) => (await import("./driver.ts")).connect(options),
});
