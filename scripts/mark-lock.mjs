// better-sqlite3 says in its manifest that it needs no build. But `npm ci` reads only the lock, from which npm drops that
// at each change. Without it, npm 10 and 11.6 run node-gyp, which needs Python.
import { readFileSync, writeFileSync } from "node:fs";

const file = new URL("../package-lock.json", import.meta.url);
const lock = JSON.parse(readFileSync(file, "utf8"));
lock.packages["node_modules/better-sqlite3"].gypfile = false;
writeFileSync(file, `${JSON.stringify(lock, null, 2)}\n`);
