import { expect, test } from "vitest";
import { keepSecret, redact } from "./secrets.ts";

const token = "tk9Zq+Se/cr3t=XyZ77";
const base64 = (text, kind = "base64") => Buffer.from(text).toString(kind);

test.for([
  String.raw`tk9Zq+Se\/cr3t=XyZ77`,
  String.raw`tk9Zq\u002BSe/cr3t\u003dXyZ77`,
  String.raw`tk9Zq+Se\\\/cr3t=XyZ77`,
  "tk9Zq%2bSe/cr3t%3dXyZ77",
  "tk9Zq%252BSe%252Fcr3t%253DXyZ77",
  "tk9Zq&#43;Se&#x2F;cr3t&equals;XyZ77",
  base64(token),
  base64(`me:${token}`),
  base64(`user:${token}`, "base64url"),
  encodeURIComponent(base64(`a${token}`)),
])("a password is hidden as %s", (spelling) => {
  keepSecret(token);
  expect(redact(`got "${spelling}" at 50%20\\n`)).toBe('got "••••" at 50%20\\n');
});
