// The settings that name an SFTP or FTP server.
import type { z } from "zod";
import type { SettingHints } from "../../../shared/settings.ts";
import { setting } from "../../sdk/settings.ts";
import { silenceSetting } from "./server-errors.ts";
import { tlsSettings } from "./tls.ts";

const protocols = {
  sftp: "SFTP",
  ftps: "FTP with TLS",
  "ftps-implicit": "FTP with implicit TLS",
  ftp: "FTP, not encrypted",
};
const forSftp = { when: { protocol: ["sftp"] } };

export const hostKeySetting = (hints?: SettingHints) =>
  setting
    .text("Server's key", {
      ...hints,
      placeholder: "As in ~/.ssh/known_hosts",
      description: "Its fingerprint, as in `SHA256:…`.",
    })
    .optional();

export const directSetting = setting
  .flag("Write under the final name", { advanced: true, description: "For a server that forbids renaming." })
  .default(false);

export const remoteSettings = {
  protocol: setting.choice("Protocol", protocols).default("sftp"),
  host: setting.text("Server", { inline: true, description: "Its host name or address." }).min(1),
  port: setting.count("Port", { minimum: 1, inline: true, placeholder: "The usual" }).max(65_535).optional(),
  user: setting.text("User", { inline: true, description: "The name to sign in with." }).default("anonymous"),
  password: setting.password("Password", { inline: true }).optional(),
  hostKey: hostKeySetting(forSftp),
  remoteFolder: setting.text("Folder on the server", { placeholder: "The user's own" }).optional(),
  keyFile: setting.file("Private key", { ...forSftp, local: true, advanced: true }).optional(),
  keyPassword: setting.password("Its password", { ...forSftp, advanced: true }).optional(),
  silenceSeconds: silenceSetting,
  ...tlsSettings,
};

export type RemoteServer = z.output<z.ZodObject<typeof remoteSettings>> & { port: number };
