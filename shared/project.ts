import type { Connection } from "./connection.ts";
import type { AlertRule, Schedule, ServerSettings } from "./schedules.ts";

/** The file that makes a folder a project. */
export const PROJECT_FILE = "samovar.yaml";

export interface ProjectSettings {
  name?: string;
  connections?: Record<string, Connection>;
  variables?: Record<string, string>;
  /** Named sets of variables, such as dev and prod. */
  environments?: Record<string, Record<string, string>>;
  /** The environment of a run that names none. */
  environment?: string;
  /** Folders on other machines, each with the folder that stands for it here. */
  paths?: Record<string, string>;
  /** The encoding for steps that name none. */
  encoding?: string;
  /** The folder of the user's own Kettle, which runs the steps and entries that an import could not carry over. */
  kettle?: string;
  schedules?: Record<string, Schedule>;
  alerts?: AlertRule[];
  /** Where OpenLineage events are sent. */
  lineage?: { endpoint: string; namespace?: string; token?: string };
  server?: ServerSettings;
}
