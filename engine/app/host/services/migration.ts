import type { MigrationEvents } from "../../../../shared/api/migration.ts";
import type { PasswordsApi } from "../../../../shared/api/passwords.ts";
import type { PasswordVariable } from "../../../base/keychain.ts";
import { convertTree } from "../../../kettle/migration/convert.ts";
import { surveyFolder } from "../../flows/survey.ts";

export type MigrationHost = MigrationEvents & Pick<PasswordsApi, "keepPasswordVariable">;

export default function migrationService(host: MigrationHost) {
  const progress = (done: number, all: number) => done % 20 === 0 && host.importProgress(done, all);
  async function keepPassword({ project, variable }: PasswordVariable, value: string): Promise<void> {
    await host.keepPasswordVariable(project, variable, value);
  }
  return {
    convert: (paths: string[], out: string) => convertTree(paths, out, { progress, keepPassword }),
    survey: (folder: string) => surveyFolder(folder),
  };
}
