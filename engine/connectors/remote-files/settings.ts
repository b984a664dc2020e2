// The settings of the connections that lead to files.
import type { z } from "zod";
import type { SettingHints } from "../../../shared/settings.ts";
import { setting } from "../../sdk/settings.ts";
import { httpSettings } from "../network/http.ts";
import { directSetting, hostKeySetting, remoteSettings } from "../network/remote.ts";
import { silenceSetting } from "../network/server-errors.ts";
import { tlsSettings } from "../network/tls.ts";

const { host, port, user, silenceSeconds, checkIdentity } = remoteSettings;

/** The window has a box for the secret itself, which it keeps in the keychain. */
const secretVariable = (secret: string, hints?: SettingHints) =>
  setting
    .password(`${secret} variable`, {
      ...hints,
      advanced: true,
      description: "Leave it empty to use the system keychain.",
    })
    .optional();

const password = secretVariable("Password");

export const sftpSettings = setting.object({
  host,
  port,
  user,
  password,
  hostKey: hostKeySetting(),
  keyFile: setting
    .file("Private key", { local: true, description: "Signs in with it, in place of a password." })
    .optional(),
  keyPassword: setting.password("The key's password", { advanced: true }).optional(),
  direct: directSetting,
  silenceSeconds,
  checkIdentity,
});

export const ftpSettings = setting.object({
  protocol: setting.choice("Encryption", { ftps: "TLS", "ftps-implicit": "Implicit TLS", ftp: "None" }).default("ftps"),
  host,
  port,
  user,
  password,
  direct: directSetting,
  silenceSeconds,
  ...tlsSettings,
});

const withKeys = { when: { credentials: ["keys"] } };

export const s3Settings = setting.object({
  endpoint: setting
    .text("Endpoint", { placeholder: "Amazon's", description: "Of another service, as in `https://s3.example.com`." })
    .regex(/^https?:\/\/[^/@]+\/?$/, "is not like https://host:port")
    .optional(),
  region: setting.text("Region", { inline: true, placeholder: "us-east-1" }).optional(),
  bucket: setting.text("Only for the bucket", { inline: true, placeholder: "Any" }).optional(),
  credentials: setting
    .choice("Sign in with", {
      keys: "An access key",
      machine: "This machine's AWS credentials",
      none: "Nothing, as the bucket is public",
    })
    .default("keys"),
  accessKeyId: setting.text("Access key ID", withKeys).optional(),
  password: secretVariable("Secret access key", withKeys),
  sessionToken: setting
    .password("Session token", { ...withKeys, advanced: true, description: "A temporary key comes with one." })
    .optional(),
  profile: setting.text("Profile", { when: { credentials: ["machine"] }, placeholder: "The default one" }).optional(),
  bucketInHost: setting
    .flag("Put the bucket in the host's name", {
      advanced: true,
      description: "For an endpoint that refuses a bucket in the path. Amazon's always gets it this way.",
    })
    .default(false),
  silenceSeconds: silenceSetting,
  ...tlsSettings,
});

export type S3Settings = z.output<typeof s3Settings>;

const { attempts: _attempts, postRedirect: _redirect, answerEncoding: _encoding, ...reaching } = httpSettings;

export const webSettings = setting.object({
  address: setting
    .text("Server", {
      placeholder: "https://host",
      description: "Files whose addresses start with it use this connection.",
    })
    .regex(/^https?:\/\/[^/@]+\/?$/, "is not like https://host:port"),
  ...reaching,
  password: secretVariable("Password or token", { when: { authentication: ["basic", "bearer"] } }),
});

export type WebSettings = z.output<typeof webSettings>;
