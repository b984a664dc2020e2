import { cpSync, existsSync, mkdirSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { packageFolder } from "../../base/built-file.ts";
import { homeFolder } from "../../base/home.ts";
import { renamePatiently } from "../../base/system/rename.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { trust } from "../../storage/user/trust.ts";

/** The user's own copy of the example project, made the first time that it is wanted. */
export function exampleProject(): string {
  const folder = join(homeFolder(), "example");
  if (!existsSync(folder)) {
    mkdirSync(homeFolder(), { recursive: true });
    const copy = mkdtempSync(`${folder}-`);
    cpSync(join(packageFolder(), "assets", "example"), copy, { recursive: true });
    renamePatiently(copy, folder);
    trust(join(folder, PROJECT_FILE));
  }
  return folder;
}
