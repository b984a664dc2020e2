import type { Edit } from "../../storage/repositories/edits.ts";
import { plainDirectory } from "../../storage/repositories/find-flow.ts";
import { parseProject } from "../../storage/repositories/project-format.ts";

/** The edits of a project's file that let its schedules and alerts follow the flows and folders which move. */
export function scheduleEdits(bytes: Buffer, moves: Map<string, string>): Edit[] {
  const text = new TextDecoder().decode(bytes);
  if (!/schedules|alerts/.test(text)) return [];
  const { schedules = {}, alerts = [] } = parseProject(text);
  const places = [
    ...Object.entries(schedules).flatMap(([name, schedule]) =>
      (["flow", "after"] as const).map((key) => ({ at: ["schedules", name, key], written: schedule[key] })),
    ),
    ...alerts.flatMap(({ flows = [] }, rule) =>
      flows.map((written, index) => ({ at: ["alerts", rule, "flows", index], written })),
    ),
  ];
  return places.flatMap(({ at, written }) => {
    const moved = written && moves.get(plainDirectory(written).slice(1));
    return moved ? [{ at, text: moved }] : [];
  });
}
