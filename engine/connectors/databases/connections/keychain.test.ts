import { beforeEach, expect, test, vi } from "vitest";
import { heldPasswords, setHeldPasswords } from "../../../base/held-passwords.ts";
import { findPassword, keepPassword, readPassword, systemKeychain } from "../../../base/keychain.ts";
import { connectionAccounts } from "./accounts.ts";

const system = { entries: new Map(), works: true };

async function entries() {
  if (!system.works) throw new Error("No keychain");
  return system.entries;
}

beforeEach(() => {
  Object.assign(system, { entries: new Map(), works: true });
  vi.spyOn(systemKeychain, "read").mockImplementation(async (account) => (await entries()).get(account));
  vi.spyOn(systemKeychain, "write").mockImplementation(async (account, value) => (await entries()).set(account, value));
  return () => {
    vi.restoreAllMocks();
    setHeldPasswords(new Map());
  };
});

const accounts = (name, more = {}, project = "/shop") =>
  connectionAccounts(project, name, { type: "postgres", host: "db.example", user: "ana", database: "sales", ...more });

test.each(Object.entries({ postgres: 5432, mysql: 3306, oracle: 1521, sqlserver: 1433 }))(
  "the usual port of %s, typed or not, has one password",
  async (type, port) => {
    await keepPassword(accounts("a", { type }), "first");
    expect(await readPassword(accounts("a", { type, port, host: "DB.example" }))).toBe("first");
    await keepPassword(accounts("a", { type, port }), "second");
    expect(await readPassword(accounts("a", { type }))).toBe("second");
    for (const other of [{ port: port + 1 }, { host: "elsewhere.example" }, { user: "bo" }])
      expect(await readPassword(accounts("a", { type, ...other }))).toBeUndefined();
  },
);

test("no connection overwrites another's password, and one with none uses its server's", async () => {
  const all = [accounts("a"), accounts("b"), accounts("a", { database: "crm" }), accounts("a", {}, "/other")];
  for (const [index, each] of all.entries()) await keepPassword(each, `password ${index}`);
  expect(await Promise.all(all.map(readPassword))).toEqual(all.map((_, index) => `password ${index}`));
  expect(await readPassword(accounts("new"))).toBe("password 0");
  await keepPassword(all[0], "changed");
  expect([await readPassword(accounts("new")), await readPassword(all[1])]).toEqual(["changed", "password 1"]);
});

test.each(["", "5432"])("a password that version 0.1 kept for the port '%s' is found, and left alone", async (port) => {
  system.entries.set(`postgres://ana@db.example:${port}/`, "old");
  await keepPassword(accounts("b"), "mistyped");
  expect([await readPassword(accounts("a")), await readPassword(accounts("a", { port: 5432 }))]).toEqual([
    "old",
    "old",
  ]);
});

test("with no keychain a password is held in memory, until one can be kept", async () => {
  system.works = false;
  expect(await keepPassword(accounts("a"), "held")).toBe("session");
  expect(await findPassword(accounts("a"))).toEqual({ password: "held", store: "session" });
  system.works = true;
  await keepPassword(accounts("a"), "kept");
  expect(await findPassword(accounts("a"))).toEqual({ password: "kept", store: "keychain" });
  expect(heldPasswords().size).toBe(0);
});
