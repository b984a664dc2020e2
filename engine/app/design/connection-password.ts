import type { Draft } from "../../../shared/api/design.ts";
import type { NamedConnection } from "../../../shared/api/passwords.ts";
import type { Accounts } from "../../base/keychain.ts";
import { readPassword, variableAccounts } from "../../base/keychain.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { environmentOf } from "./analyse.ts";
import { accountsOf } from "../../connectors/connections/connection-types.ts";

/** Where the password of a connection is kept, and where it is looked for while the connection is being edited. */
export interface PasswordPlace {
  accounts: Accounts;
  /** Those of the connection before the edit, if its password still serves. */
  source: Accounts;
  variable?: string;
  isGivenElsewhere?: boolean;
}

/** The variable that a text comes down to, through the project's variables that only name another. */
function soleVariable(text: string, environment: Environment, seen: string[] = []): string | undefined {
  const name = /^\$\{([^{}]+)\}$/.exec(text)?.[1];
  if (name === undefined || seen.includes(name)) return undefined;
  const { project, environmentName = "" } = environment.data;
  const written = project?.settings.environments?.[environmentName]?.[name] ?? project?.settings.variables?.[name];
  return written === undefined ? name : soleVariable(written, environment, [...seen, name]);
}

/** The environment of a flow that has the connection, so that its password variable is filled in. */
export function environmentWith(draft: Draft, { name, connection }: NamedConnection): Promise<Environment> {
  const connections = { ...draft.flow.connections, [name]: connection };
  return environmentOf({ ...draft, flow: { ...draft.flow, connections } });
}

/** A connection that could not be used had no password. */
function earlierAccounts(earlier: NamedConnection | undefined, environment: Environment): Accounts | undefined {
  try {
    return earlier && !earlier.connection.password
      ? accountsOf(earlier.name, earlier.connection, environment)
      : undefined;
  } catch {
    return undefined;
  }
}

export async function passwordPlace(
  environment: Environment,
  edited: NamedConnection,
  earlier?: NamedConnection,
): Promise<PasswordPlace> {
  if (!edited.connection.password) {
    const accounts = accountsOf(edited.name, edited.connection, environment);
    const before = earlierAccounts(earlier, environment);
    return { accounts, source: before?.shared[0] === accounts.shared[0] ? before : accounts };
  }
  const variable = soleVariable(edited.connection.password, environment);
  const accounts = variableAccounts({ project: environment.projectFolder, variable: variable ?? "" });
  const given = variable === undefined ? undefined : environment.lookUp(variable);
  const isKept = given?.source === "built-in" && given.value === (await readPassword(accounts));
  return { accounts, source: accounts, variable, isGivenElsewhere: variable === undefined || (given && !isKept) };
}
