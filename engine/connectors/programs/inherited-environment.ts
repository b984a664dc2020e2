/** Windows starts no program without these, so a flow's `path` must not take the place of `Path`. */
const NEEDED_BY_WINDOWS = ["PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT"];

/**
 * The environment for another program, with some variables added. The installed command, the processes of runs and some
 * editors' terminals have ELECTRON_RUN_AS_NODE set, which would make a plain Node of any Electron program that they start.
 */
export function inheritedEnvironment(
  added: Record<string, string> = {},
  { platform, env }: Pick<NodeJS.Process, "platform" | "env"> = process,
): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _, ...own } = env;
  if (platform !== "win32") return { ...own, ...added };
  // Names ignore case there. Given both `TEMP` and `temp`, Node would pass on whichever sorts first.
  const byCapitals = new Map(Object.entries(own).map((pair) => [pair[0].toUpperCase(), pair]));
  for (const [name, value] of Object.entries(added)) {
    const capitals = name.toUpperCase();
    if (name === capitals || !NEEDED_BY_WINDOWS.includes(capitals)) byCapitals.set(capitals, [name, value]);
  }
  return Object.fromEntries(byCapitals.values());
}
