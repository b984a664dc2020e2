import type { ProjectSettings } from "../../../shared/project.ts";
import type { SettingPath } from "../../../shared/settings.ts";
import { isPasswordName } from "../../base/credentials.ts";
import { messageOf } from "../../base/errors.ts";
import { checkSchedule } from "../schedules/check.ts";
import { checkRule } from "./rules.ts";

/** Tells `refuse` of each schedule and alert that a server could not go by. */
export function checkForServer(settings: ProjectSettings, refuse: (path: SettingPath, message: string) => void): void {
  function at(path: SettingPath, subject: string, check: () => void): void {
    try {
      check();
    } catch (error) {
      refuse(path, `${subject}: ${messageOf(error)}`);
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
}
