import type { Flow } from "../../../shared/flow.ts";
import { foreignLogTables } from "../../../shared/log-tables.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { parseSettings } from "../../sdk/parse-settings.ts";
import type { Logging } from "../../sdk/logging-settings.ts";
import { loggingSettings } from "../../sdk/logging-settings.ts";

export function readLogging(flow: Flow, environment: Environment): Logging {
  const parsed = parseSettings(loggingSettings, flow.logging ?? {}, (text) => environment.expand(text));
  if (parsed.errors) throw new Error(`Logging: ${parsed.errors.map(({ message }) => message).join("; ")}`);
  const foreign = foreignLogTables(flow.kind).find((kind) => parsed.settings[kind]?.table);
  if (foreign) throw new Error(`Logging: a ${flow.kind} has no ${foreign}`);
  return parsed.settings;
}
