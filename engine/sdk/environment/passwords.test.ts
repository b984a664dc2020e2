import { expect, test } from "vitest";
import { emptyFlow } from "../../../shared/flow.ts";
import { keepSecret, quoted, redact } from "../../base/secrets.ts";
import { passwordVariables } from "./password-places.ts";
import { describePlainPassword, plainPasswords } from "./plain-passwords.ts";
import { storableFlow } from "./stored-inputs.ts";

const KEY = "Zq7madeUp0123456789abcdef";

const flowOf = (...all) => ({
  ...emptyFlow("job", "nightly"),
  steps: all.map((settings, index) => ({ name: `Step ${index + 1}`, type: "any", settings })),
});

const url = "https://example.com/";
const places = (value) => [
  { password: value },
  { url: `https://me:${value}@example.com/` },
  { url: `${url}?a=1&key=${value}` },
  { url: `${url}?sig=${value}` },
  { url, parameters: [{ name: "Authorization", in: "header", value: `Bearer ${value}` }] },
  { url, parameters: [{ name: "appid", value }] },
  { url, headers: [{ name: "Cookie", value: `lang=en; id=${value}` }] },
  { url, headers: [{ name: "X-Auth", value }] },
  { url, headers: [{ name: "Ocp-Apim-Subscription-Key", value }] },
  { url, query: [{ name: "access_token", value }] },
  { arguments: ["--token", value] },
  { arguments: [{ value: "-u" }, { value: `me:${value}` }] },
  { arguments: [`--password=${value}`] },
  { script: `PGPASSWORD=${value} psql` },
  { script: `mysql -u me -p${value} shop` },
  { script: `curl -u me:${value} ${url}` },
  { variables: [{ name: "PGPASSWORD", value }] },
  { parameters: [{ name: "DB_PASSWORD", value }] },
  { sql: `ALTER USER me IDENTIFIED BY '${value}'` },
];

test.for([
  ...places("${X}"),
  { url, body: '{ "client_secret": "${X}" }' },
  { url, body: "<a:Password>${X}</a:Password>" },
  { script: 'curl -H "X-Api-Key: $X"' },
  { script: "set PGPASSWORD=%X%" },
  { script: "PGPASSWORD=$2 psql", arguments: ["${DAY}", "${X}"] },
])("a variable is known to be a password in %j", (settings) => {
  const names = passwordVariables({ flow: flowOf(settings, { file: "${DAY}.csv" }) });
  expect([names.has("X"), names.has("DAY")]).toEqual([true, false]);
  expect(plainPasswords([flowOf(settings)])).toEqual([]);
});

test.for(places(KEY))("one that is written out is found, and not stored or told, in %j", (settings) => {
  const found = plainPasswords([flowOf(settings)]);
  expect(found.map(describePlainPassword)[0]).toMatch(
    /^A password is written out in "Step 1" in the flow "nightly", under \S+\. /,
  );
  expect(JSON.stringify([found.map(describePlainPassword), storableFlow(flowOf(settings), new Set())])).not.toContain(
    KEY,
  );
});

test.for([
  { url: `${url}?key=name&page_token=${KEY}&token={token}` },
  {
    url,
    headers: [
      { name: "Idempotency-Key", value: KEY },
      { name: "X-Auth", value: "basic" },
    ],
  },
  { sql: "SELECT password FROM users WHERE key = '${DAY}' AND token = ?" },
  { script: 'const address = "https://"+user+":"+word+"@example.com/?token=" + token' },
  { script: "PGPASSWORD=$(cat file) psql; mkdir -p out" },
  { arguments: ["--no-password", "shop", "--password", "--verbose", "--key", "./keys/client2024a.pem"] },
  {
    variables: [
      { name: "ASK_PASSWORD", value: "no" },
      { name: "PASSWORD_FILE", value: "a.txt" },
    ],
  },
  { passwordField: "word", fields: [{ name: "password", type: "text" }] },
])("there is none in %j", (settings) => {
  expect(plainPasswords([flowOf(settings)])).toEqual([]);
  expect(passwordVariables({ flow: flowOf(settings) })).not.toContain("DAY");
});

test("a value is a password if it reaches one through other variables, in any environment", () => {
  const flow = flowOf({ variables: [{ name: "B", value: "${A}" }] }, { url: "https://${USER}:${B}@example.com" });
  const project = { variables: { USER: "me", A: "${C}" }, environments: { prod: { C: "lab" } } };
  expect(plainPasswords([flow], project).map(describePlainPassword)).toEqual([
    expect.stringContaining('samovar.yaml, as C of the environment "prod"'),
  ]);
});

test("a password is hidden however it is spelt, within a longer one, and where a quotation is cut", () => {
  keepSecret('Zq7 "a"/b');
  keepSecret("Zq7-part");
  keepSecret("Bearer Zq7-part-of-more");
  expect(redact('Zq7+%22a%22%2Fb Zq7 \\"a\\"/b Zq7-part-of-more')).toBe("•••• •••• ••••");
  expect(quoted(`${"x".repeat(295)} Zq7-part`)).not.toContain("Zq7");
});
