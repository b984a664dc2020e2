import { create } from "zustand";
import type { DatabaseType } from "../../../shared/connection.ts";
import { host } from "../../host.ts";

const useLoaded = create<{ types: DatabaseType[] }>(() => ({ types: [] }));

export const useDatabaseTypes = () => useLoaded(({ types }) => types);

/** Finds a type by its name in a connection. One that is a variable, or whose plugin is missing, is not found. */
export function useDatabaseType(): (type: unknown) => DatabaseType | undefined {
  const types = useDatabaseTypes();
  return (type) => types.find((each) => each.type === type);
}

let latest = 0;

/** The types depend on the flow or project in view, which may have plugins. */
export async function loadDatabaseTypes(file?: string): Promise<void> {
  const asked = ++latest;
  const types = await host.databaseTypes(file);
  if (asked === latest) useLoaded.setState({ types });
}
