import fc from "fast-check";
import { afterAll, afterEach, vi } from "vitest";
import { entryRegistry } from "../sdk/registry.ts";
import { forgetSecrets } from "../base/secrets.ts";
import { stepRegistry } from "../sdk/registry.ts";
import { setUpEngine } from "../app/set-up.ts";
import { pluginDatabases } from "../connectors/databases/drivers/definition.ts";
import { closeNetworkServers } from "./network-servers.mjs";

setUpEngine();

fc.configureGlobal({ seed: Number(process.env.SAMOVAR_TEST_SEED ?? 1) });

afterEach(closeNetworkServers);

// Test files share their modules, so the plugins, variables and passwords of one must not stay for the next.
afterAll(() => {
  vi.unstubAllEnvs();
  forgetSecrets();
  pluginDatabases.clear();
  for (const registry of [stepRegistry, entryRegistry]) {
    for (const [type, { plugin }] of registry) if (plugin) registry.delete(type);
  }
});
