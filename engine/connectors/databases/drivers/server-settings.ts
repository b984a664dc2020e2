import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";

export const SILENCE_SECONDS = 20;

export const booleanMaskSetting = setting
  .text("Booleans in text columns", {
    advanced: true,
    placeholder: "1;0",
    description: "The words for true and false, with a semicolon between them. By default the flow's own are written.",
  })
  .optional();

export const timestampsAsDatesSetting = setting
  .flag("Timestamps are Kettle's Dates", {
    advanced: true,
    importedOnly: true,
    description: "Imported steps then write a timestamp that has no mask with three decimals, not nine.",
  })
  .optional();

/** The settings of a database that is reached over a network. */
export const serverSettings = {
  host: setting.text("Host", { inline: true, placeholder: "localhost" }).optional(),
  port: setting.count("Port", { inline: true, minimum: 1, placeholder: "The usual one" }).max(65535).optional(),
  database: setting.text("Database").optional(),
  user: setting.text("User").optional(),
  password: setting
    .password("Password variable", {
      advanced: true,
      placeholder: "${DB_PASSWORD}",
      description: "Leave it empty to use the password in the system keychain.",
    })
    .optional(),
  tls: setting
    .choice(
      "TLS",
      {
        verify: "Encrypt, and check the server's certificate",
        require: "Encrypt",
        prefer: "Encrypt if the server can",
        off: "Off",
      },
      { advanced: true, description: "By default the certificate is checked, unless the server is on this machine." },
    )
    .optional(),
  authorityFile: setting
    .file("Certificate authority", {
      local: true,
      advanced: true,
      description: "A PEM file to trust in place of the system's authorities.",
    })
    .optional(),
  booleanMask: booleanMaskSetting,
  timestampsAsDates: timestampsAsDatesSetting,
  silenceSeconds: setting
    .number("Seconds of silence before a check", {
      advanced: true,
      placeholder: String(SILENCE_SECONDS),
      description: "The server is then asked whether it is still working. A slow query is never cut off.",
    })
    .positive()
    .optional(),
};

export const schemaSetting = setting
  .text("Default schema", {
    advanced: true,
    description: "Where steps find and create a table whose name has no schema.",
  })
  .optional();

export type ServerSettings = z.output<z.ZodObject<typeof serverSettings>>;
