import { refuseOptions } from "./entry-parts.ts";
import { localPath } from "../mapping/files.ts";
import type { MappingContext } from "../mapping/mapping.ts";
import { numberOrVariable } from "../mapping/values.ts";
import type { XmlNode } from "../mapping/xml.ts";

export const passwordOf = (node: XmlNode, tag: string, context: MappingContext) =>
  context.password(node.text(tag) ?? "") || undefined;

/** The server of a step or entry that transfers files. */
export function serverOf(node: XmlNode, protocol: "sftp" | "ftp", context: MappingContext) {
  const viaProxy = "Going through a proxy";
  refuseOptions(node, context, { proxy_host: viaProxy, proxyHost: viaProxy, socksproxy_host: viaProxy });
  if (protocol === "sftp")
    context.differs("The server's key is checked: it must be in known_hosts, or among its settings");
  else if (node.flag("active") || !node.flag("binary", true))
    context.differs("Files are sent in passive mode, and byte for byte");
  return {
    protocol,
    host: node.text("servername"),
    port: numberOrVariable(node, "serverport", "port"),
    user: node.text("username"),
    password: passwordOf(node, "password", context),
    remoteFolder: node.text("sftpdirectory", "ftpdirectory", "remoteDirectory"),
    ...(node.flag("usekeyfilename") && {
      keyFile: localPath(node.text("keyfilename"), context),
      keyPassword: passwordOf(node, "keyfilepass", context),
    }),
  };
}
