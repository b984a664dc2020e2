// Remakes the pictures in docs/images, by following the tutorial and opening a server's board in a browser.
import { join } from "node:path";
import { ensureInstalled, root, runScript } from "./install.mjs";

ensureInstalled();
runScript("scripts/build.mjs", "engine", "window");
process.env.SAMOVAR_SCREENSHOTS = join(root, "docs", "images");
runScript("node_modules/@playwright/test/cli.js", "test", "tutorial.spec.ts");
runScript("scripts/board-pictures.mjs", process.env.SAMOVAR_SCREENSHOTS);
