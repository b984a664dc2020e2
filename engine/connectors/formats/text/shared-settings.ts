import { SettingError } from "../../../base/errors.ts";
import { setting } from "../../../sdk/settings.ts";
import type { Dialect } from "./dialect.ts";

export const separatorLabels = { ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar" };

export const formatSetting = setting
  .choice("Format", { delimited: "Delimited", fixed: "Fixed width" }, { advanced: true })
  .default("delimited");

/** Refuses marks that could not be told apart in a file. */
export function checkDialect(dialect: Partial<Dialect>): void {
  const { separator, quote, escape } = dialect;
  for (const name of ["separator", "quote", "escape"] as const) {
    if (/[\r\n]/.test(dialect[name] ?? "")) throw new SettingError(name, `The ${name} cannot hold a line break`);
  }
  if (separator && (separator === quote || separator === escape)) {
    throw new SettingError("separator", "The separator must differ from the quote and the escape");
  }
}
