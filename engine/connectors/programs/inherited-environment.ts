/**
 * The environment for another program. The installed command, the processes of runs and some editors' terminals have
 * ELECTRON_RUN_AS_NODE set, which would make a plain Node of any Electron program that they start.
 */
export function inheritedEnvironment(): NodeJS.ProcessEnv {
  const { ELECTRON_RUN_AS_NODE: _, ...rest } = process.env;
  return rest;
}
