// The types of connection that lead to files. Each protocol's library is loaded when it is first needed.
import { defineConnection } from "../../sdk/connection.ts";
import { usualPorts } from "../../sdk/environment/addresses.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import type { RemoteServer } from "../network/remote.ts";
import type { FileServer } from "./file-server.ts";
import type { S3Settings, WebSettings } from "./settings.ts";
import { ftpSettings, s3Settings, sftpSettings, webSettings } from "./settings.ts";

type Login = Omit<RemoteServer, "port" | "protocol"> & Partial<RemoteServer> & { direct: boolean };

const withPort = ({ protocol = "sftp", port = usualPorts[protocol], ...rest }: Login) => ({ ...rest, protocol, port });

const openLogin = async (settings: Login, environment: Environment) =>
  (await import("./folder-server.ts")).openFolderServer(withPort(settings), environment);

function loginAccount(settings: Login): string {
  const { protocol, user, host, port } = withPort(settings);
  return `${protocol}://${user}@${host}:${port}`;
}

/** Adds `open`, and the test that is made of it. */
function fileKind<Settings>(open: (settings: Settings, environment: Environment) => Promise<FileServer>) {
  async function test(settings: Settings, environment: Environment): Promise<string> {
    const server = await open(settings, environment);
    return server.test().finally(() => server.close());
  }
  return { family: "files", test, open };
}

const s3 = fileKind(async (settings: S3Settings, environment) =>
  (await import("./s3.ts")).openS3(settings, environment),
);
const web = fileKind(async (settings: WebSettings, environment) =>
  (await import("./web.ts")).openWeb(settings, environment),
);
const login = fileKind(openLogin);

export const openers = { s3: s3.open, sftp: login.open, ftp: login.open, web: web.open };

export const fileKinds = {
  s3: defineConnection({
    ...s3,
    type: "s3",
    label: "S3",
    icon: "cloud",
    settings: s3Settings,
    account: ({ accessKeyId = "", endpoint = "amazonaws.com" }) => `s3://${accessKeyId}@${endpoint}`,
  }),
  sftp: defineConnection({
    ...login,
    type: "sftp",
    label: "SFTP",
    icon: "server",
    settings: sftpSettings,
    account: loginAccount,
  }),
  ftp: defineConnection({
    ...login,
    type: "ftp",
    label: "FTP",
    icon: "server",
    settings: ftpSettings,
    account: loginAccount,
  }),
  web: defineConnection({
    ...web,
    type: "web",
    label: "Files on a web server",
    icon: "globe",
    settings: webSettings,
    account: ({ user = "", address }) => `${user} at ${new URL(address).origin}`,
  }),
};
