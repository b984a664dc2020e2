import type { z } from "zod";
import type { Connection } from "../../../../shared/connection.ts";
import { databaseLabels } from "../../../../shared/connection.ts";
import type { Environment } from "../../../sdk/environment/environment.ts";
import { parseSettings } from "../../../sdk/parse-settings.ts";
import { setting } from "../../../sdk/settings.ts";

const when = { type: ["postgres", "mysql", "oracle", "sqlserver"] };
const only = (...type: string[]) => ({ when: { type }, advanced: true });

export const connectionSettings = setting.object({
  type: setting.choice("Type", databaseLabels),
  file: setting.outputFile("File", { when: { type: ["sqlite"] }, placeholder: "data/warehouse.sqlite" }).optional(),
  host: setting.text("Host", { when, inline: true, placeholder: "localhost" }).optional(),
  port: setting.count("Port", { when, inline: true, minimum: 1, placeholder: "The usual one" }).max(65535).optional(),
  database: setting.text("Database", { when, description: "For Oracle, the service name." }).optional(),
  user: setting.text("User", { when }).optional(),
  password: setting
    .password("Password variable", {
      when,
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
      { when, description: "By default the certificate is checked, unless the server is on this machine." },
    )
    .optional(),
  authorityFile: setting
    .file("Certificate authority", {
      when,
      advanced: true,
      description: "A PEM file to trust in place of the system's authorities.",
    })
    .optional(),
  schema: setting.text("Default schema", only("postgres", "oracle")).optional(),
  instance: setting.text("Named instance", only("sqlserver")).optional(),
  sid: setting.flag("The database is a SID", only("oracle")).optional(),
  zeroDatesAreNull: setting.flag("Read 0000-00-00 as null", only("mysql")).optional(),
  initialSql: setting.sql("SQL to run on connecting", { advanced: true }).optional(),
});

/** A connection with its variables replaced, and its paths absolute. */
export type ResolvedConnection = z.output<typeof connectionSettings>;

/** A connection of the flow or project as it is written, by its name in any letter case. */
export function findConnection(name: string, { connections }: Environment): Connection {
  const names = Object.keys(connections);
  const found = names.find((each) => each === name) ?? names.find((each) => each.toLowerCase() === name.toLowerCase());
  if (found !== undefined) return connections[found];
  const known = names.length > 0 ? `the connections are: ${names.join(", ")}` : "add one under Connections";
  throw new Error(`There is no connection "${name}" (${known})`);
}

/** `given` stands in for the saved connection, as when an editor tests one. */
export function resolveConnection(
  name: string,
  environment: Environment,
  given = findConnection(name, environment),
): ResolvedConnection {
  const parsed = parseSettings(connectionSettings, { ...given }, (text) => environment.expand(text));
  if (parsed.errors) throw new Error(`Connection "${name}": ${parsed.errors.map(({ message }) => message).join("; ")}`);
  const { settings } = parsed;
  if (settings.type === "sqlite" && !settings.file) throw new Error(`Connection "${name}": File needs a value`);
  const path = (text?: string) => (text === undefined || text === ":memory:" ? text : environment.path(text));
  return { ...settings, file: path(settings.file), authorityFile: path(settings.authorityFile) };
}
