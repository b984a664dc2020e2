import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Where settings, run history and the example project live. */
export function homeFolder(): string {
  const { SAMOVAR_HOME, APPDATA, XDG_DATA_HOME } = process.env;
  if (SAMOVAR_HOME) return resolve(SAMOVAR_HOME);
  if (process.platform === "win32") return join(APPDATA ?? join(homedir(), "AppData", "Roaming"), "Samovar");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "Samovar");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "samovar");
}
