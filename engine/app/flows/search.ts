import type { Found, Match } from "../../../shared/api/repositories.ts";
import type { Flow } from "../../../shared/flow.ts";
import { mapSettings } from "../../../shared/settings.ts";
import { readAll } from "./read-all.ts";
import type { Repository } from "../../storage/repositories/repository.ts";

const BEFORE = 30;
const LONGEST = 160;

function excerpt(text: string, wanted: string): string | undefined {
  const line = text
    .split("\n")
    .find((each) => each.toLowerCase().includes(wanted))
    ?.trim();
  if (line === undefined) return undefined;
  const start = Math.max(0, line.toLowerCase().indexOf(wanted) - BEFORE);
  return (start > 0 ? "…" : "") + line.slice(start, start + LONGEST) + (line.length > start + LONGEST ? "…" : "");
}

function matchesIn(path: string, flow: Flow, wanted: string): Match[] {
  const matches: Match[] = [];
  const look = (values: unknown, step?: string) =>
    mapSettings({}, values, (value, _, setting) => {
      const text = typeof value === "string" || typeof value === "number" ? excerpt(String(value), wanted) : undefined;
      if (text !== undefined) matches.push({ path, kind: flow.kind, step, setting, text });
    });
  const { description, parameters, connections = {}, logging, notes } = flow;
  look({
    name: path.toLowerCase().includes(wanted) ? path : flow.name,
    description,
    parameters: Object.entries(parameters).map(([name, parameter]) => ({ name, ...parameter })),
    connections: Object.keys(connections),
    logging,
    notes: notes.map(({ text }) => text),
  });
  for (const step of flow.steps)
    look({ name: step.name, type: step.type, description: step.description, ...step.settings }, step.name);
  return matches;
}

/** Looks, in any letter case, through the names, descriptions, notes, parameters and settings of every flow. */
export async function searchFlows(repository: Repository, text: string, most = Infinity): Promise<Found> {
  const matches: Match[] = [];
  const unreadable: string[] = [];
  for await (const { path, loaded } of readAll(repository)) {
    if (!loaded) unreadable.push(path);
    else for (const match of matchesIn(path, loaded.flow, text.toLowerCase())) matches.push(match);
    if (matches.length > most) break;
  }
  return { matches: matches.slice(0, most), more: matches.length > most, unreadable };
}
