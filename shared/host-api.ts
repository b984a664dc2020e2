import type { DesignApi, DesignEvents } from "./api/design.ts";
import type { JobsApi } from "./api/jobs.ts";
import type { ManualApi } from "./api/manual.ts";
import type { MigrationApi, MigrationEvents } from "./api/migration.ts";
import type { OperationsApi } from "./api/operations.ts";
import type { PasswordsApi } from "./api/passwords.ts";
import type { RepositoriesApi, RepositoriesEvents } from "./api/repositories.ts";
import type { RunsApi, RunsEvents } from "./api/runs.ts";
import type { StepTestsApi } from "./api/step-tests.ts";
import type { WorkspaceApi, WorkspaceEvents } from "./api/workspace.ts";

/**
 * All that the window can ask of the host, over Electron's IPC or a WebSocket. Arguments and results are JSON.
 * Calls name the file or project that they mean, so a reload or a second window needs no session.
 */
export type HostApi = WorkspaceApi &
  DesignApi &
  RunsApi &
  JobsApi &
  MigrationApi &
  RepositoriesApi &
  ManualApi &
  OperationsApi &
  PasswordsApi &
  StepTestsApi;

/** What the host tells every window, unasked. */
export type HostEvents = WorkspaceEvents & DesignEvents & RunsEvents & MigrationEvents & RepositoriesEvents;
