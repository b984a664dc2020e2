import type { Flow, Group } from "./flow.ts";
import { WITH_GROUP } from "./flow.ts";

type Grouped = Pick<Flow, "groups">;

export const groupOf = ({ groups }: Grouped, step: string) => groups?.find(({ steps }) => steps.includes(step));

export const groupNamed = ({ groups }: Grouped, name: string) => groups?.find((group) => group.name === name);

/** The groups that have all their steps among these. */
export function groupsWithin({ groups = [] }: Grouped, names: Iterable<string>): Group[] {
  const given = new Set(names);
  return groups.filter(({ steps }) => steps.every((name) => given.has(name)));
}

/** Call it after a flow has been read or changed. Steps that are gone leave their groups, empty groups go, and steps follow their group's `disabled`. */
export function settleGroups(flow: Flow): void {
  if (!flow.groups && !flow.steps.some(({ disabled }) => disabled === WITH_GROUP)) return;
  const present = new Set(flow.steps.map(({ name }) => name));
  const groups = flow.groups ?? [];
  for (const group of groups) {
    if (!group.steps.every((name) => present.has(name))) group.steps = group.steps.filter((name) => present.has(name));
  }
  const kept = groups.filter(({ steps }) => steps.length > 0);
  if (kept.length === 0) delete flow.groups;
  else if (kept.length < groups.length) flow.groups = kept;
  const disabled = new Set(kept.flatMap((group) => (group.disabled ? group.steps : [])));
  for (const step of flow.steps) {
    if (disabled.has(step.name)) step.disabled ||= WITH_GROUP;
    else if (step.disabled === WITH_GROUP) delete step.disabled;
  }
}
