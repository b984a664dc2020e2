import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import type { Step } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";
import type { Environment } from "../../sdk/environment/environment.ts";
import { describeSettings } from "../../sdk/parse-settings.ts";
import { stepRegistry } from "../../sdk/registry.ts";

export const digest = (...parts: unknown[]) => createHash("sha256").update(JSON.stringify(parts)).digest("base64");

function fileVersion(text: string, environment: Environment): unknown {
  try {
    const { size, mtimeMs } = statSync(environment.path(environment.expand(text)));
    return [text, size, mtimeMs];
  } catch {
    return text;
  }
}

/** Changes whenever a step might answer differently: with its settings, its surroundings or the files that it names. */
export async function fingerprint(step: Step, environment: Environment): Promise<string> {
  const definition = await stepRegistry.get(step.type)?.load();
  const schema = definition ? describeSettings(definition.settings) : {};
  const settings = mapSettings(schema, step.settings, (value, { control }) =>
    typeof value === "string" && (control === "file" || control === "folder" || control === "flow")
      ? fileVersion(value, environment)
      : value,
  );
  const { flow, file, project, variables } = environment.data;
  return digest(step.type, settings, flow, file, project, [...variables]);
}
