// The addresses of Kettle's virtual file system, as Samovar spells them.
import { plainPassword } from "../../base/obfuscated-passwords.ts";
import { withoutEscapes } from "../../sdk/environment/flow-paths.ts";
import type { MappingContext } from "./mapping.ts";

/** The keys of an S3 step, plain or obfuscated. */
export interface BucketKeys {
  id?: string;
  secret?: string;
}

/** Kettle writes `s3://s3/bucket/key`, and once put the keys before the `s3`. The flow gets a connection for the bucket. */
export function bucketAddress(address: string, context: MappingContext, keys: BucketKeys = {}): string {
  const [, inAddress, secretInAddress, bucket = "", key = ""] =
    /^(?:s3[an]?):\/\/(?:([^:/]+):(.+)@(?=s3[an]?\/))?(?:s3[an]?\/)?([^/]*)(.*)$/is.exec(address) ?? [];
  const accessKeyId = inAddress ?? plainPassword(keys.id ?? "");
  const password = context.password(secretInAddress ? withoutEscapes(secretInAddress) : (keys.secret ?? ""));
  // A variable may hold the bucket and more.
  const only = bucket.includes("${") || !bucket ? undefined : bucket;
  const hasKeys = Boolean(accessKeyId && password);
  const settings = hasKeys ? { accessKeyId, password } : { credentials: "machine" };
  const wanted = only ? `S3 ${only}` : "S3";
  const connection = { type: "s3", bucket: only, ...settings };
  const name = context.connection(wanted, connection);
  if (!hasKeys) context.differs(`The connection ${name} signs in with this machine's AWS credentials, as Kettle does`);
  if (name !== wanted)
    context.unsupported("Another step reaches the same bucket with other keys. Give the bucket one connection");
  return `s3://${bucket}${withoutEscapes(key)}`;
}

/** In Kettle, the path of an SFTP or FTP address starts at the user's own folder. */
export function loginAddress(address: string, context: MappingContext): string {
  const [, root, path] = /^(.*?:\/\/[^/]*)\/(.*)$/s.exec(address) ?? [];
  if (/^sftp/i.test(address))
    context.differs("The server's key is checked: it must be in known_hosts, or in a connection");
  if (root === undefined) return address;
  context.differs(
    "The path on the server starts at the user's own folder. Take /~ out of the address if it starts at the top",
  );
  return `${root}/~/${withoutEscapes(path)}`;
}
