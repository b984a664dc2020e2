import { expect, test } from "vitest";
import lock from "../package-lock.json" with { type: "json" };

// better-sqlite3 says this in its own manifest, but `npm ci` reads only the lock, where npm does not write it. Without
// it, npm 10 and 11.6 run node-gyp, which needs Python. Put the line back after a change of dependencies.
test("the lock tells npm that SQLite needs no build", () => {
  expect(lock.packages["node_modules/better-sqlite3"].gypfile).toBe(false);
});
