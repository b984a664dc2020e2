import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DebugSettings } from "../../../shared/debug.ts";
import { usualDebugSettings } from "../../../shared/debug.ts";
import { flowMark, replaceFile, unlessMissing } from "../history/folder.ts";
import { homeFolder } from "../../base/home.ts";
import { StoredFormat } from "../formats/stored-format.ts";

const debugFormat = new StoredFormat<Partial<DebugSettings>>([]);

const placeOf = (flow: string) => join(homeFolder(), "breakpoints", `${flowMark(flow)}.json`);

export function readDebugSettings(flow: string): DebugSettings {
  const { format = 1, ...saved } = JSON.parse(unlessMissing(() => readFileSync(placeOf(flow), "utf8")) ?? "{}");
  return { ...usualDebugSettings, ...debugFormat.upgrade(saved, format, placeOf(flow)) };
}

export function saveDebugSettings(flow: string, settings: DebugSettings): void {
  mkdirSync(dirname(placeOf(flow)), { recursive: true });
  replaceFile(placeOf(flow), JSON.stringify({ format: debugFormat.version, ...settings }));
}
