import type { ProjectSettings } from "../../../../shared/project.ts";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import { parseYaml } from "../../../storage/repositories/yaml.ts";
import { checkForServer } from "../../alerts/check-for-server.ts";

/** A project's settings, if a server can go by them. Otherwise it throws, and names the line. */
export function checkedSettings(bytes: Buffer): ProjectSettings {
  const text = new TextDecoder().decode(bytes);
  const settings = parseProject(text);
  checkForServer(settings, (path, message) => parseYaml(text, PROJECT_FILE).refuse(path, message));
  return settings;
}
