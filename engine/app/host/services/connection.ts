import { existsSync } from "node:fs";
import type { Draft } from "../../../../shared/api/design.ts";
import type { NamedConnection } from "../../../../shared/api/passwords.ts";
import { keepSecret } from "../../../base/secrets.ts";
import { resolveConnection } from "../../../connectors/databases/connections/connection-settings.ts";
import { readPassword } from "../../../base/keychain.ts";
import { environmentWith, passwordPlace } from "../../design/connection-password.ts";
import { kindOf, testConnection } from "../../../connectors/connections/connection-types.ts";

export default function connectionService() {
  return {
    passwordPlace: async (draft: Draft, edited: NamedConnection, earlier?: NamedConnection) =>
      passwordPlace(await environmentWith(draft, edited), edited, earlier),

    async test(draft: Draft, edited: NamedConnection, typed?: string, earlier?: NamedConnection): Promise<string> {
      const environment = await environmentWith(draft, edited);
      const { name } = edited;
      // A typed password stands in for the variable, which may have no value yet.
      const { password: variable, ...others } = edited.connection;
      const connection = typed ? others : edited.connection;
      const kept = async () => readPassword((await passwordPlace(environment, edited, earlier)).source);
      const password = typed ? keepSecret(typed) : variable ? undefined : await kept();
      const version = await testConnection(name, environment, { mayBeMissing: true, connection, password });
      if (kindOf(connection, environment)) return version;
      const { file } = resolveConnection(name, environment, connection);
      return file && !existsSync(file) ? `${version}. The file does not exist yet: the first write makes it` : version;
    },
  };
}
