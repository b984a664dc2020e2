import type { Scalar, YAMLMap } from "yaml";
import { parseDocument } from "yaml";
import { z } from "zod";
import type { ProjectSettings } from "../../../shared/project.ts";
import { PROJECT_FILE } from "../../../shared/project.ts";
import { alertEvents } from "../../../shared/schedules.ts";
import { formatScalar, formatYaml, parseYaml, readStoredYaml, refusePasswords } from "./yaml.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { isVariable } from "../../../shared/variables.ts";

const texts = z.record(z.string(), z.string());

// What these mean is checked by the server, so that a mistake in a schedule does not keep flows from being run by hand.
const scheduleSchema = z.strictObject({
  flow: z.string(),
  cron: z.string().optional(),
  everySeconds: z.int().min(1).optional(),
  file: z.string().optional(),
  grownFiles: z.enum(["fail", "run"]).optional(),
  settleSeconds: z.number().min(0).optional(),
  after: z.string().optional(),
  zone: z.string().optional(),
  parameters: texts.optional(),
  environment: z.string().optional(),
  overlap: z.enum(["wait", "skip", "allow"]).optional(),
  lateMinutes: z.number().positive().optional(),
  disabled: z.boolean().optional(),
});

const alertSchema = z.strictObject({
  on: z.array(z.enum(alertEvents)).optional(),
  flows: z.array(z.string()).optional(),
  webhook: z.string().optional(),
  mail: z.record(z.string(), z.unknown()).optional(),
});

export const projectFileSchema = z.strictObject({
  samovar: z.int().min(1),
  name: z.string().optional(),
  // A connection is checked when it is used, so one that is half made does not lock the project.
  connections: z.record(z.string(), z.record(z.string(), z.unknown())).optional(),
  variables: texts.optional(),
  environments: z.record(z.string(), texts).optional(),
  environment: z.string().optional(),
  paths: texts.optional(),
  encoding: z.string().optional(),
  kettle: z.string().optional(),
  schedules: z.record(z.string(), scheduleSchema).optional(),
  alerts: z.array(alertSchema).optional(),
  lineage: z
    .strictObject({
      endpoint: z.string().refine((text) => !/\/\/[^/]*:(?!\$\{)[^/]*@/.test(text), "Give its password in a variable"),
      namespace: z.string().min(1).optional(),
      token: z.string().refine(isVariable, "Give the token in a variable, as in ${LINEAGE_TOKEN}").optional(),
    })
    .optional(),
  server: z
    .strictObject({
      address: z.string().optional(),
      keepDays: z.int().min(1).optional(),
      keepRuns: z.int().min(1).optional(),
    })
    .optional(),
});

const projectFormat = new StoredFormat<ProjectSettings>([]);

export function parseProject(text: string): ProjectSettings {
  const file = parseYaml(text, PROJECT_FILE);
  return readStoredYaml(file, projectFileSchema, projectFormat, (written) => {
    const { samovar: _, ...settings } = written;
    refusePasswords(settings.connections, file.refuse);
    return settings as ProjectSettings;
  });
}

export function formatProject(settings: ProjectSettings): string {
  refusePasswords(settings.connections);
  const file: Record<string, unknown> = { samovar: projectFormat.version, ...settings };
  return formatYaml(Object.fromEntries(Object.keys(projectFileSchema.shape).map((key) => [key, file[key]])));
}

/** The text of a project's file with one connection renamed, and nothing else changed. */
export function renameConnectionIn(text: string, from: string, to: string): string {
  const { connections = {} } = parseProject(text);
  if (!Object.hasOwn(connections, from)) throw new Error(`The project has no connection "${from}"`);
  if (Object.hasOwn(connections, to)) throw new Error(`There is already a connection "${to}"`);
  const { items } = parseDocument(text).get("connections") as YAMLMap<Scalar>;
  const [start, end] = items.find(({ key }) => key.source === from)!.key.range!;
  return text.slice(0, start) + formatScalar(to) + text.slice(end);
}
