import { setting } from "../../sdk/settings.ts";
import { tlsSettings } from "./tls.ts";

/** The way to a web server. */
export const routeSettings = {
  proxy: setting
    .text("Proxy", {
      advanced: true,
      placeholder: "None, or http://host:port",
      description: "The address of a server that the request goes through.",
    })
    .optional(),
  ...tlsSettings,
};
