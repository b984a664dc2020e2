/** The password that was kept for a project's variable. Most flows have none, and start sooner without the keychain's code. */
export async function keptPassword(project: string, variable: string): Promise<string | undefined> {
  const { readPassword, variableAccounts } = await import("../../../base/keychain.ts");
  return readPassword(variableAccounts({ project, variable }));
}
