import type { StepTestsApi } from "../../../shared/api/step-tests.ts";
import { listTests } from "../../storage/step-tests/list-tests.ts";
import { demandTrust } from "../../storage/user/trust.ts";
import type { HostContext } from "./context.ts";
import type { ServiceWork } from "./processes.ts";
import type stepTestsService from "./services/step-tests.ts";

type Service = ReturnType<typeof stepTestsService>;

export function stepTestsApi({ processes }: HostContext): StepTestsApi {
  const kills = new Set<() => void>();
  const apart = <Result>(work: ServiceWork<Service, Result>) => processes.once("step-tests", work);
  return {
    listTests,
    async runTests(request) {
      demandTrust(request.file);
      if (request.unsaved) demandTrust(request.unsaved.file);
      return apart((service, kill) => {
        kills.add(kill);
        return service.run(request).finally(() => kills.delete(kill));
      });
    },
    async stopTests() {
      for (const kill of kills) kill();
    },
    async recordTest(draft, source) {
      demandTrust(draft.file);
      return apart((service) => service.recordTest(draft, source));
    },
  };
}
