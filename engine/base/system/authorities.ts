// Node trusts only the certificate authorities that it was built with. A company's own is in the system's store.
import { readFileSync } from "node:fs";
import tls from "node:tls";

/** Where Debian, Red Hat, SUSE and Alpine or macOS keep the system's authorities in one file. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

type Runtime = Pick<typeof tls, "rootCertificates"> & Partial<Pick<typeof tls, "getCACertificates">>;

function certificatesIn(file = ""): string[] {
  try {
    return readFileSync(file, "latin1").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  } catch {
    return [];
  }
}

/** Before 22.15 Node cannot read the stores of Windows and macOS, and only files are left. */
export function findAuthorities(runtime: Runtime = tls, variables = process.env): string[] {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS } = variables;
  const found = runtime.getCACertificates
    ? [...runtime.getCACertificates("default"), ...runtime.getCACertificates("system")]
    : [
        ...runtime.rootCertificates,
        ...[NODE_EXTRA_CA_CERTS, ...(SSL_CERT_FILE ? [SSL_CERT_FILE] : BUNDLES)].flatMap((file) =>
          certificatesIn(file),
        ),
      ];
  return [...new Map(found.map((certificate) => [certificate.replace(/\s/g, ""), certificate])).values()];
}

let trusted: string[] | undefined;

/** The system's authorities, Node's own and those in NODE_EXTRA_CA_CERTS. */
export const trustedAuthorities = () => (trusted ??= findAuthorities());

/**
 * The authorities that a connection trusts: its own, or else all of the above. Without identity checks it needs none.
 */
export const authoritiesOf = (encryption?: { verify: boolean; authority?: string }) =>
  encryption?.authority || (encryption?.verify ? trustedAuthorities() : undefined);
