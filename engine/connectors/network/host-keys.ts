import { createHash, createHmac } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ServerHostKeyAlgorithm } from "ssh2";
import { wildcardPattern } from "../files/wildcards.ts";
import type { RemoteServer } from "./remote.ts";
import { withFixes } from "../../base/errors.ts";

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

/** The kinds of key that a server may have, in the order that they are asked for. */
const KINDS = ["ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa"];

const algorithmsOf = (kind: string) =>
  (kind === "ssh-rsa" ? ["rsa-sha2-512", "rsa-sha2-256", kind] : [kind]) as ServerHostKeyAlgorithm[];

/** A key starts with the name of its kind, after that name's length. */
const kindOf = (key: Buffer) => key.toString("latin1", 4, 4 + key.readUInt32BE(0));

/** From a fingerprint, also amid what `ssh-keygen -l` prints, or from the public key itself. */
function fingerprintsIn(text: string): string[] {
  const keys = text.match(/\bAAAA[\w+/]{60,}/g) ?? [];
  const found = [
    ...(text.match(/SHA256:[\w+/]+/g) ?? []),
    ...keys.map((key) => fingerprintOf(Buffer.from(key, "base64"))),
  ];
  return found.length > 0 ? found : [text.trim()];
}

export type HostKeyCheck = ReturnType<typeof hostKeyCheck>;

/** Decides whether to trust the keys that a server shows, over one or more connections. */
export function hostKeyCheck({ host, port, hostKey, checkIdentity }: RemoteServer) {
  const known = hostKey || !checkIdentity ? [] : knownKeys(host, port);
  const valid = known.filter(({ revoked }) => !revoked);
  const trusted = hostKey ? fingerprintsIn(hostKey) : valid.map(({ fingerprint }) => fingerprint);
  const knownKinds = KINDS.filter((kind) => valid.some(({ type }) => type === kind));
  /** Fingerprints by kind. */
  const refused = new Map<string, string>();
  const kindsLeft = () => (knownKinds.length > 0 ? knownKinds : KINDS).filter((kind) => !refused.has(kind));
  return {
    algorithms: () => kindsLeft().flatMap(algorithmsOf),
    refusedKeys: () => refused.size,
    /** A fingerprint does not say what kind of key it is of. */
    mayHaveAnother: () => Boolean(hostKey) && kindsLeft().length > 0,
    /** Why a key may not be trusted. */
    objection(key: Buffer): Error | undefined {
      const given = fingerprintOf(key);
      if (known.some(({ fingerprint, revoked }) => revoked && fingerprint === given))
        return new Error(`its key ${given} is revoked`);
      if (trusted.includes(given) || (!checkIdentity && !hostKey)) return undefined;
      refused.set(kindOf(key), given);
      if (trusted.length === 0)
        return withFixes(
          new Error(`its key is not known. If its owner confirms ${given}, enter that as the server's key`),
          [{ label: "Trust this key", settings: { hostKey: given } }],
        );
      const shown = refused.size > 1 ? `keys are ${[...refused.values()].join(" and ")}` : `key is ${given}`;
      return new Error(
        `its ${shown}, not ${trusted.join(" or ")}. Either the key was changed, or this is another server`,
      );
    },
  };
}
