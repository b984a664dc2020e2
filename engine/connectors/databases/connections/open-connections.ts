import type { RunScope } from "../../../sdk/environment/run-scope.ts";
import type { Database } from "./database.ts";

export interface OpenConnection {
  database: Database;
  scope: RunScope;
  /** The server's identity and the session's, where they are known. */
  identity?: string[];
}

/** Those that the runs of this thread have. */
export const openConnections = new Set<OpenConnection>();

/** The other connections of a run and of those that it is inside. To wait for their locks is to wait for ever. */
export function relativesOf(own: OpenConnection): OpenConnection[] {
  const isRelative = ({ scope }: OpenConnection) => own.scope.lineage.includes(scope.lineage.at(-1)!);
  return [...openConnections].filter((other) => other !== own && isRelative(other));
}

export const ownLockAdvice = (name: string) =>
  `this run holds through its connection "${name}" until it ends. ` +
  "Use one connection in one transformation for both steps, or let one step wait for the other";
