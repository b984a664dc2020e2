import type { MigrationApi } from "../../../shared/api/migration.ts";
import type { PasswordsApi } from "../../../shared/api/passwords.ts";
import { loadDocument } from "../flows/load-flow.ts";
import { readFlowBytes } from "../../storage/repositories/locate.ts";
import { movedOrigin } from "../flows/relink.ts";
import type { HostContext } from "./context.ts";
import type { ServiceWork } from "./processes.ts";
import type migrationService from "./services/migration.ts";
import type { MigrationHost } from "./services/migration.ts";

type Service = ReturnType<typeof migrationService>;

export function migrationApi({ processes, emit }: HostContext, { keepPasswordVariable }: PasswordsApi): MigrationApi {
  const callbacks: MigrationHost = {
    keepPasswordVariable,
    importProgress: (done, all) => emit("importProgress", done, all),
  };
  let cancelImport: (() => void) | undefined;

  const apart = <Result>(work: ServiceWork<Service, Result>) => processes.once("migration", work, callbacks);

  return {
    importTree: (paths, out) =>
      apart((service, kill) => {
        cancelImport = kill;
        return service.convert(paths, out);
      }),
    cancelImport: async () => cancelImport?.(),
    surveyProject: (folder) => apart((service) => service.survey(folder)),
    async importReport(file) {
      const { importFlow } = await import("../../kettle/importer/import-flow.ts");
      return (await importFlow(await readFlowBytes(file), file)).report;
    },
    async flowSavedAs(document, file) {
      const loaded = await loadDocument(document);
      return { ...document.flow, imported: movedOrigin(loaded, { ...loaded, file }) };
    },
  };
}
