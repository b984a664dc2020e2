import { create } from "zustand";
import type { Preferences } from "../../../shared/api/workspace.ts";
import { desktop, host } from "../../host.ts";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const usePreferences = create<Preferences>(() => ({}));

const useShownTheme = create(() => ({ theme: "light" as "light" | "dark" }));

/** For what draws on a canvas, and so must read the theme's colours again when it changes. */
export const useTheme = () => useShownTheme(({ theme }) => theme);

function applyTheme(): void {
  const chosen = usePreferences.getState().theme;
  const theme = chosen ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  useShownTheme.setState({ theme });
  desktop?.setTheme(chosen ?? "system");
}

export function followTheme(): void {
  applyTheme();
  systemIsDark.addEventListener("change", applyTheme);
  usePreferences.subscribe(applyTheme);
}

export async function loadPreferences(): Promise<void> {
  followTheme();
  usePreferences.setState(await host.preferences());
}

export async function setPreferences(change: Preferences): Promise<void> {
  usePreferences.setState(change);
  // Another window may have changed the others.
  await host.preferences({ ...(await host.preferences()), ...change });
}
