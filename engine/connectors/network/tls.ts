import { readFileSync } from "node:fs";
import type { Environment } from "../../sdk/environment/environment.ts";
import { setting } from "../../sdk/settings.ts";

export const tlsSettings = {
  authorityFile: setting
    .file("Certificate authority", { advanced: true, placeholder: "The usual ones", description: "A PEM file." })
    .optional(),
  checkIdentity: setting
    .flag("Check the server's identity", {
      advanced: true,
      description: "Without this, anyone on the way can read along.",
    })
    .default(true),
};

export function tlsOptions(given: { authorityFile?: string; checkIdentity: boolean }, environment: Environment) {
  const ca = given.authorityFile && readFileSync(environment.path(given.authorityFile), "utf8");
  return { ca, rejectUnauthorized: given.checkIdentity };
}
