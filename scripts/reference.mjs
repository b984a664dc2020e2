// Writes the references and JSON Schemas in docs/ from the definitions: node scripts/reference.mjs [--check].
// With --check it writes nothing, and fails if a file is out of date.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createServer } from "vite";

const { check } = parseArgs({ options: { check: { type: "boolean" } } }).values;
const root = fileURLToPath(new URL("..", import.meta.url));

const server = await createServer({
  root,
  configFile: false,
  logLevel: "warn",
  optimizeDeps: { noDiscovery: true },
  server: { middlewareMode: true, ws: false, watch: null },
});
try {
  const { referenceFiles } = await server.ssrLoadModule("/engine/app/reference/files.ts");
  for (const [name, text] of Object.entries(await referenceFiles())) {
    const file = join(root, "docs", name);
    if (existsSync(file) && readFileSync(file, "utf8").replaceAll("\r\n", "\n") === text) continue;
    if (check) process.exitCode = 1;
    else writeFileSync(file, text);
    console.log(check ? `docs/${name} is out of date. Run node scripts/reference.mjs` : `Wrote docs/${name}`);
  }
} finally {
  await server.close();
}
