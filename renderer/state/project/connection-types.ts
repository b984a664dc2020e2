import { create } from "zustand";
import type { ConnectionType } from "../../../shared/connection.ts";
import { usualType } from "../../../shared/connection.ts";
import { host } from "../../host.ts";

const useLoaded = create<{ types: ConnectionType[] }>(() => ({ types: [] }));

export const useConnectionTypes = () => useLoaded(({ types }) => types);

/** Finds a type by its name in a connection. One that is a variable, or whose plugin is missing, is not found. */
export function useConnectionType(): (type: unknown) => ConnectionType | undefined {
  const types = useConnectionTypes();
  return (type) => types.find((each) => each.type === usualType(type));
}

let latest = 0;

/** The types depend on the flow or project in view, which may have plugins. */
export async function loadConnectionTypes(file?: string): Promise<void> {
  const asked = ++latest;
  const types = await host.connectionTypes(file);
  if (asked === latest) useLoaded.setState({ types });
}
