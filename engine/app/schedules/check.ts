import type { ProjectSettings } from "../../../shared/project.ts";
import type { Schedule } from "../../../shared/schedules.ts";
import { timesOf } from "./times.ts";

const TRIGGERS = ["cron", "everySeconds", "file", "after"] as const;

/** A flow's path as the project lists it, however a person has written it. */
export const plainPath = (path: string) => path.replaceAll("\\", "/").replace(/^(\.\/)+/, "");

export function checkEnvironment(environment: string | undefined, { environments = {} }: ProjectSettings): void {
  if (environment === undefined || Object.hasOwn(environments, environment)) return;
  const known = Object.keys(environments).join(", ") || "none";
  throw new Error(`The project has no environment "${environment}" (it has ${known})`);
}

function leadsBackTo(schedule: Schedule, all: Schedule[]): boolean {
  const reached = new Set([plainPath(schedule.flow)]);
  for (const flow of reached)
    for (const other of all) if (other.after && plainPath(other.after) === flow) reached.add(plainPath(other.flow));
  return reached.has(plainPath(schedule.after!));
}

/** Throws what is wrong with a schedule, as far as the project's settings tell. */
export function checkSchedule(schedule: Schedule, settings: ProjectSettings): void {
  if (TRIGGERS.filter((key) => schedule[key] !== undefined).length !== 1)
    throw new Error(`It needs exactly one of ${TRIGGERS.join(", ")}`);
  const next = timesOf(schedule);
  if (schedule.cron !== undefined && next(Date.now()) === undefined)
    throw new Error(`The time "${schedule.cron}" never comes`);
  for (const key of ["settleSeconds", "grownFiles"] as const)
    if (schedule[key] !== undefined && schedule.file === undefined)
      throw new Error(`${key} is only for a schedule with a file`);
  if (schedule.overlap === "skip" && schedule.file !== undefined)
    throw new Error("A file that arrives is never skipped, so overlap must be wait or allow");
  if (schedule.after !== undefined && leadsBackTo(schedule, Object.values(settings.schedules ?? {})))
    throw new Error(`It runs after ${schedule.after}, which in turn runs after it, so they would never end`);
  checkEnvironment(schedule.environment, settings);
}
