import { defineConnection } from "../../../sdk/connection.ts";
import { apiSettings } from "./settings.ts";

const originOf = (address = "") => (URL.canParse(address) ? new URL(address).origin : address);

export const apiConnection = defineConnection({
  type: "api",
  label: "API",
  family: "api",
  icon: "globe",
  settings: apiSettings,
  account: ({ url, tokenUrl, proxy, user, clientId }) =>
    `api ${JSON.stringify([clientId ?? user ?? "", ...[url, tokenUrl, proxy].map(originOf)])}`,
  test: async (settings, environment) => (await import("./session.ts")).testApi(settings, environment),
});
