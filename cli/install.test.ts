import { expect, test } from "vitest";
import lock from "../package-lock.json" with { type: "json" };

test("the lock tells npm that SQLite needs no build (`npm run format` puts that back)", () => {
  expect(lock.packages["node_modules/better-sqlite3"].gypfile).toBe(false);
});
