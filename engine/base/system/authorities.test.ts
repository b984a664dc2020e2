import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../testing/scratch.ts";
import { findAuthorities } from "./authorities.ts";

const pem = (name) => `-----BEGIN CERTIFICATE-----\n${name}\n-----END CERTIFICATE-----`;

test("the system's authorities are trusted beside Node's, each once", () => {
  const stores = { default: [pem("node")], system: [pem("company"), `${pem("node")}\n`] };
  expect(findAuthorities({ getCACertificates: (name) => stores[name] }, {}).map((each) => each.trim())).toEqual([
    pem("node"),
    pem("company"),
  ]);
});

test("where Node cannot read the system's store, its file is read", () => {
  const folder = scratch({ "system.pem": `# Ours\n${pem("company")}\n${pem("node")}\n`, "extra.pem": pem("extra") });
  const variables = { SSL_CERT_FILE: join(folder, "system.pem"), NODE_EXTRA_CA_CERTS: join(folder, "extra.pem") };
  expect(findAuthorities({ rootCertificates: [pem("node")] }, variables)).toEqual(
    ["node", "extra", "company"].map(pem),
  );
});
