import { expect, test } from "vitest";
import { holdsPassword } from "./versions.ts";

test.each([
  ["<password>Encrypted 2be98afc86aa7f2e4cb79ce10bec3fd89</password>", true],
  ["<ftp_password>hunter2</ftp_password>", true],
  ["<name>DB_PASS</name>\n<default_value>hunter2</default_value>", true],
  ["variables: { DB_PASSWORD: hunter2 }", true],
  ["API_KEY:\n  default: hunter2", true],
  ['"API_KEY": {\n "default": "hunter2" }', true],
  ["url: https://ana:hunter2@example.org", true],
  ["<password>Encrypted </password><pass>${PASS}</pass><password/>", false],
  ["<password>&#x24;&#x7b;PASS&#x7d;</password>", false],
  ['password: "${PASS}"\nAPI_KEY: { description: From the portal }\nTOKEN: { default: "" }', false],
])("%j holds a password: %s", (text, holds) => expect(holdsPassword(Buffer.from(text))).toBe(holds));
