import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DebugSettings } from "../../../shared/debug.ts";
import { usualDebugSettings } from "../../../shared/debug.ts";
import { homeFolder } from "../../base/home.ts";
import { StoredFormat } from "../formats/stored-format.ts";
import { replaceFile, unlessMissing } from "../formats/stored-files.ts";
import { identifyFlow } from "../identity/flow-identity.ts";

const debugFormat = new StoredFormat<Partial<DebugSettings>>([]);

const placeOf = (flow: string) => join(homeFolder(), "breakpoints", `${identifyFlow(flow).id}.json`);

export function readDebugSettings(flow: string): DebugSettings {
  const place = placeOf(flow);
  const { format = 1, ...saved } = JSON.parse(unlessMissing(() => readFileSync(place, "utf8")) ?? "{}");
  return { ...usualDebugSettings, ...debugFormat.upgrade(saved, format, place) };
}

export function saveDebugSettings(flow: string, settings: DebugSettings): void {
  const place = placeOf(flow);
  mkdirSync(dirname(place), { recursive: true });
  replaceFile(place, JSON.stringify({ format: debugFormat.version, ...settings }));
}
