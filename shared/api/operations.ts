import type { Overview } from "../overview.ts";
import type { ProjectSettings } from "../project.ts";
import type { SettingSchema } from "../settings.ts";

/** What the designer knows of a project as a whole: its runs, schedules and alerts. */
export interface OperationsApi {
  /** Of the runs in this machine's history. */
  projectOverview(folder: string, hours: number): Promise<Overview>;
  /** A schedule's next five times. It throws what is wrong with the schedule. */
  nextTimes(settings: ProjectSettings, schedule: string): Promise<number[]>;
  /** Throws what would keep a server from taking the schedules and alerts. */
  checkForServer(settings: ProjectSettings): Promise<void>;
  alertMailSchema(): Promise<SettingSchema>;
}
