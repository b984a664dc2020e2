import type { LogLevel } from "../../../shared/run.ts";
import { logLevels } from "../../../shared/run.ts";

const letters = (text: string) => text.toLowerCase().replace(/^log_level_|[^a-z]/g, "");

/** The level for `Basic`, `Rowlevel` or `log_level_basic`. */
export const logLevelOf = (text = ""): LogLevel | undefined =>
  logLevels.find((level) => letters(text).startsWith(letters(level)));
