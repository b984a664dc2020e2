import type { MigrationEvents } from "../../../../shared/api/migration.ts";
import { convertTree } from "../../../kettle/migration/convert.ts";
import { surveyFolder } from "../../flows/survey.ts";
import { recordTest } from "../../step-tests/record.ts";

export default function migrationService(host: MigrationEvents) {
  const progress = (done: number, all: number) => done % 20 === 0 && host.importProgress(done, all);
  return {
    convert: (paths: string[], out: string) => convertTree(paths, out, { progress }),
    survey: (folder: string) => surveyFolder(folder),
    recordTest,
  };
}
