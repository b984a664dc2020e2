import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";
import { routeSettings } from "../route-settings.ts";

const advanced = true;
const withOAuth = { when: { authentication: ["oauth-client", "oauth-refresh"] } };
const withKey = { inline: true, when: { authentication: ["key"] } };
const pair = setting.object({ name: setting.text("Name").min(1), value: setting.text("Value") });

export const apiSettings = setting.object({
  url: setting.text("Base address", { placeholder: "https://api.example.com/v1" }).min(1),
  requestsPerSecond: setting
    .number("Most requests a second", {
      placeholder: "No limit",
      description: "All steps, copies and runs on this machine share it. 0.5 is one request in two seconds.",
    })
    .min(0.0001)
    .optional(),
  authentication: setting
    .choice("Authentication", {
      none: "None",
      basic: "User and password",
      bearer: "Bearer token",
      key: "API key",
      "oauth-client": "OAuth2 client credentials",
      "oauth-refresh": "OAuth2 refresh token",
    })
    .default("none"),
  user: setting.text("User", { when: { authentication: ["basic"] } }).optional(),
  keyName: setting.text("Name of the key", withKey).default("X-API-Key"),
  keyIn: setting.choice("Sent in", { header: "A header", query: "The query" }, withKey).default("header"),
  tokenUrl: setting.text("Token address", { ...withOAuth, placeholder: "https://example.com/oauth/token" }).optional(),
  clientId: setting.text("Client id", { ...withOAuth, inline: true }).optional(),
  scope: setting.text("Scope", { ...withOAuth, inline: true, placeholder: "The server's default" }).optional(),
  refreshToken: setting
    .password("Refresh token variable", {
      when: { authentication: ["oauth-refresh"] },
      placeholder: "${REFRESH_TOKEN}",
      description: "The one that you were given. If the server replaces it, Samovar keeps the new one.",
    })
    .optional(),
  password: setting
    .password("Secret variable", {
      advanced,
      when: { authentication: ["basic", "bearer", "key", "oauth-client", "oauth-refresh"] },
      placeholder: "${API_SECRET}",
      description: "The password, token, key or client secret. Leave it empty to use the one in the system keychain.",
    })
    .optional(),
  secretIn: setting
    .choice("Send the client secret in", { header: "A Basic header", body: "The body" }, { advanced, ...withOAuth })
    .default("header"),
  tokenParameters: setting
    .list("More parameters of the token request", pair, { advanced, ...withOAuth, placeholder: "Such as audience" })
    .default([]),
  headers: setting.list("Headers of every request", pair, { advanced }).default([]),
  ...routeSettings,
});

export type ApiSettings = z.output<typeof apiSettings>;
