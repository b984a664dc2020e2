import { createHash, createHmac } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Algorithms, ServerHostKeyAlgorithm } from "ssh2";
import { wildcardPattern } from "../files/wildcards.ts";
import type { RemoteServer } from "./remote.ts";

export const fingerprintOf = (key: Buffer) =>
  `SHA256:${createHash("sha256").update(key).digest("base64").replace(/=+$/, "")}`;

function namesHost(patterns: string, name: string): boolean {
  const [, salt, hash] = /^\|1\|([^|]+)\|(.+)$/.exec(patterns) ?? [];
  if (salt) return createHmac("sha1", Buffer.from(salt, "base64")).update(name).digest("base64") === hash;
  const fitting = patterns.split(",").filter((pattern) => wildcardPattern(pattern.replace(/^!/, "")).test(name));
  return fitting.length > 0 && !fitting.some((pattern) => pattern.startsWith("!"));
}

/** What OpenSSH's known_hosts says of a server. */
function knownKeys(host: string, port: number) {
  const file = join(homedir(), ".ssh", "known_hosts");
  const name = port === 22 ? host.toLowerCase() : `[${host.toLowerCase()}]:${port}`;
  return (existsSync(file) ? readFileSync(file, "utf8").split("\n") : []).flatMap((line) => {
    const [, marker, hosts, type, key] = /^\s*(?:(@\S+)\s+)?([^#\s]\S*)\s+(\S+)\s+(\S+)/.exec(line) ?? [];
    if (!key || marker === "@cert-authority" || !namesHost(hosts, name)) return [];
    return { type, fingerprint: fingerprintOf(Buffer.from(key, "base64")), revoked: marker === "@revoked" };
  });
}

/** Says why a server's key may not be trusted, and asks the server for a kind of key that is known. */
export function hostKeyCheck({ host, port, hostKey, checkIdentity }: RemoteServer) {
  const known = hostKey || !checkIdentity ? [] : knownKeys(host, port);
  const trusted = hostKey ? [hostKey.trim()] : known.filter(({ revoked }) => !revoked).map((each) => each.fingerprint);
  const kinds = known
    .filter(({ type, revoked }) => !revoked && /^(ssh-(rsa|ed25519)|ecdsa-sha2-nistp\d+)$/.test(type))
    .flatMap(({ type }) => (type === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256", type] : [type]));
  const algorithms: Algorithms | undefined =
    kinds.length > 0 ? { serverHostKey: [...new Set(kinds)] as ServerHostKeyAlgorithm[] } : undefined;
  function objection(key: Buffer): string | undefined {
    const given = fingerprintOf(key);
    if (known.some(({ fingerprint, revoked }) => revoked && fingerprint === given))
      return `its key ${given} is revoked`;
    if (trusted.includes(given) || (!checkIdentity && !hostKey)) return undefined;
    return trusted.length > 0
      ? `its key is ${given}, not ${trusted.join(" or ")}. Either the key was changed, or this is another server`
      : `its key is not known. If its owner confirms ${given}, enter that as the server's key`;
  }
  return { objection, algorithms };
}
