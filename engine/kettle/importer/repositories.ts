import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { sameName } from "../../../shared/names.ts";
import { withoutFileScheme } from "../../sdk/environment/flow-paths.ts";
import { firstIn, settingsFolders } from "./surroundings.ts";
import { readXml } from "../mapping/xml.ts";

export interface KettleRepository {
  name: string;
  description: string;
  /** Missing for a database or server repository. */
  folder?: string;
}

/** Those of the repositories.xml that Kettle would use from the current folder. */
export function kettleRepositories(): KettleRepository[] {
  const file = firstIn(settingsFolders(process.cwd()), "repositories.xml");
  if (!file) return [];
  return readXml(readFileSync(file), file)
    .all("repository")
    .map((node) => {
      const base = node.text("base_directory");
      const folder = base && resolve(dirname(file), withoutFileScheme(base.trim()));
      return { name: node.text("name") ?? "", description: node.text("description") ?? "", folder };
    });
}

const HOW_TO_EXPORT =
  "In Spoon, choose Tools > Repository > Export Repository, or run pan with -exprep=export.xml. " +
  "Then convert the export with: samovar import export.xml --out FOLDER";

export function repositoryFolder(name: string): string {
  const all = kettleRepositories();
  const found = all.find((each) => sameName(each.name, name));
  const names = all.map((each) => each.name).join(", ") || "none";
  if (!found) throw new Error(`repositories.xml has no repository "${name}" (it has ${names})`);
  if (!found.folder)
    throw new Error(`"${name}" is a database or server repository, which Samovar does not read. ${HOW_TO_EXPORT}`);
  if (!existsSync(found.folder))
    throw new Error(`The folder of the repository "${name}" is not there: ${found.folder}`);
  return found.folder;
}
