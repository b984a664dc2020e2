import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { DebugSettings } from "../../../shared/debug.ts";
import { usualDebugSettings } from "../../../shared/debug.ts";
import { flowMark, replaceFile, unlessMissing } from "../history/folder.ts";
import { homeFolder } from "../../base/home.ts";

const FORMAT = 1;

const placeOf = (flow: string) => join(homeFolder(), "breakpoints", `${flowMark(flow)}.json`);

export function readDebugSettings(flow: string): DebugSettings {
  const { format = FORMAT, ...saved } = JSON.parse(unlessMissing(() => readFileSync(placeOf(flow), "utf8")) ?? "{}");
  if (format > FORMAT) throw new Error(`The breakpoints in ${placeOf(flow)} were saved by a newer Samovar`);
  return { ...usualDebugSettings, ...saved };
}

export function saveDebugSettings(flow: string, settings: DebugSettings): void {
  mkdirSync(dirname(placeOf(flow)), { recursive: true });
  replaceFile(placeOf(flow), JSON.stringify({ format: FORMAT, ...settings }));
}
