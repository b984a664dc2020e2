import { hash } from "node:crypto";
import { basename } from "node:path";
import type { Flow, Settings } from "../../../shared/flow.ts";
import { fillVariables } from "../../../shared/variables.ts";
import { kindOf } from "../../connectors/connections/connection-types.ts";
import { resolveConnection } from "../../connectors/databases/connections/connection-settings.ts";
import { tidyFlow } from "../../sdk/catalog.ts";
import { connectionSettings, findConnection } from "../../sdk/connection.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { passwordVariables } from "../../sdk/environment/password-places.ts";

/** What a load is recognised by. It holds no path of this machine, so that another can go on with it. */
export type LoadIdentity = {
  flow: string;
  /** A hash of what the flow does, as it is written. */
  written: string;
  /** The same, with the values of its variables, and the databases and servers that it reads. */
  hash: string;
  /** Likewise, for each source. */
  selections: string[];
};

const digest = (text: string) => hash("sha256", text).slice(0, 32);

/** These may differ between two attempts: they say where the project is. */
const PLACES = new Set(["FLOW_FOLDER", "PROJECT_FOLDER", "HOME_FOLDER", "TEMP_FOLDER"]);

/** The flow's settings, with the values of their variables but not of passwords. */
function filled(text: string, flow: Flow, environment: Environment): string {
  const passwords = passwordVariables({ ...environment.data, variables: undefined, flow });
  return fillVariables(text, (name) =>
    passwords.has(name) || PLACES.has(name) ? undefined : environment.filledValue(name),
  );
}

function databaseOf({ connection }: Settings, environment: Environment) {
  if (typeof connection !== "string") return undefined;
  const name = environment.expand(connection);
  const written = findConnection(name, environment);
  const kind = kindOf(written, environment);
  if (kind) return kind.account(connectionSettings(name, kind.settings, written, environment));
  const { host, database, file } = resolveConnection(name, environment);
  return [host, database, file && basename(file)];
}

/** Commit sizes and what becomes of failing rows are no part of it, so they can be changed to get past a failure. */
export async function identifyLoad(flow: Flow, sources: string[], environment: Environment): Promise<LoadIdentity> {
  const steps = (await tidyFlow(flow)).steps
    .filter(({ disabled }) => !disabled)
    .map(({ name, type, settings }) => ({ name, type, settings: { ...settings, commitRows: undefined } }))
    .toSorted((one, other) => (one.name < other.name ? -1 : 1));
  const hops = flow.hops.filter((hop) => !hop.disabled).map(({ from, output, to, input }) => [from, output, to, input]);
  const written = JSON.stringify([steps, hops, flow.conventions ?? {}]);
  const selected = steps.filter(({ name }) => sources.includes(name));
  const hashOf = (text: string) => digest(filled(text, flow, environment));
  return {
    flow: flow.name,
    written: digest(written),
    hash: hashOf(written + JSON.stringify(selected.map(({ settings }) => databaseOf(settings, environment)))),
    selections: selected.map(({ settings }) => hashOf(JSON.stringify(settings))),
  };
}

/**
 * Why the rows that an earlier run committed cannot be relied on: the job has run its entries before this one again, and
 * they have removed rows from a table that the flow names.
 */
export function whyUndone(tables: string[], flow: Flow, environment: Environment) {
  const text = filled(JSON.stringify(flow.steps.map(({ settings }) => settings)), flow, environment);
  const words = new Set(
    text
      .replaceAll(/\\[nrt]/g, " ")
      .toLowerCase()
      .split(/[^\p{L}\p{N}_$]+/u),
  );
  const isNamed = (table: string) => table.split(/[^\p{L}\p{N}_$]+/u).every((word) => words.has(word));
  const found = tables.find(isNamed);
  return found && `the job has removed rows from ${found} since. To avoid that, make that entry a checkpoint`;
}
