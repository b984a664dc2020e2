import { readFileSync } from "node:fs";
import type { SecureContext } from "node:tls";
import { createSecureContext } from "node:tls";
import { trustedAuthorities } from "../../base/system/authorities.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";

export const tlsSettings = {
  authorityFile: setting
    .file("Certificate authority", {
      advanced: true,
      local: true,
      placeholder: "The system's",
      description: "A PEM file.",
    })
    .optional(),
  checkIdentity: setting
    .flag("Check the server's identity", {
      advanced: true,
      description: "Without this, anyone on the way can read along.",
    })
    .default(true),
};

/** Reading all the authorities is too slow to do for each connection. */
let usualContext: SecureContext | undefined;

export function tlsOptions(given: { authorityFile?: string; checkIdentity: boolean }, environment: Environment) {
  const ca = given.authorityFile && readFileSync(environment.localPath(given.authorityFile), "utf8");
  const secureContext = ca
    ? createSecureContext({ ca })
    : (usualContext ??= createSecureContext({ ca: trustedAuthorities() }));
  return { secureContext, rejectUnauthorized: given.checkIdentity };
}
