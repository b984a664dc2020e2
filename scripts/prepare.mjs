// npm runs this before it packs the project or installs it from git, and after an install in a checkout.
import { ensureInstalled, isGitClone } from "./install.mjs";

// npm then links its temporary clone into the very folder that it is unpacking to, and what is left is incomplete.
if (isGitClone && process.env.npm_config_global === "true") {
  console.error(
    "npm cannot install Samovar globally straight from git. Run npm pack on that URL, and install the file.",
  );
  process.exit(1);
}

ensureInstalled();
await (await import("./build.mjs")).buildAll();
