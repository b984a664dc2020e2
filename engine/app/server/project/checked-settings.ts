import type { ProjectSettings } from "../../../../shared/project.ts";
import { PROJECT_FILE } from "../../../../shared/project.ts";
import type { SettingPath } from "../../../../shared/settings.ts";
import { isPasswordName } from "../../../base/credentials.ts";
import { messageOf } from "../../../base/errors.ts";
import { parseProject } from "../../../storage/repositories/project-format.ts";
import { parseYaml } from "../../../storage/repositories/yaml.ts";
import { checkRule } from "../../alerts/rules.ts";
import { checkSchedule } from "../../schedules/check.ts";

/** A project's settings, if a server can go by them. Otherwise it throws, and names the line. */
export function checkedSettings(bytes: Buffer): ProjectSettings {
  const text = new TextDecoder().decode(bytes);
  const settings = parseProject(text);
  function at(path: SettingPath, subject: string, check: () => void): void {
    try {
      check();
    } catch (error) {
      parseYaml(text, PROJECT_FILE).refuse(path, `${subject}: ${messageOf(error)}`);
    }
  }
  for (const [name, schedule] of Object.entries(settings.schedules ?? {})) {
    at(["schedules", name], `Schedule "${name}"`, () => {
      checkSchedule(schedule, settings);
      for (const [parameter, value] of Object.entries(schedule.parameters ?? {}))
        if (isPasswordName(parameter) && value !== "" && !value.includes("${"))
          throw new Error(`A password is never kept in a file. For ${parameter}, write a variable such as \${SECRET}`);
    });
  }
  for (const [index, rule] of (settings.alerts ?? []).entries())
    at(["alerts", index], `Alert ${index + 1}`, () => checkRule(rule));
  return settings;
}
