import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The folder that holds package.json, from the sources and from the build alike. */
export const packageFolder = () => dirname(createRequire(import.meta.url).resolve("#package"));

/** The path of something that `npm run build` makes, such as the script of a thread. */
export const builtFile = (name: string) => join(packageFolder(), "dist", name);
