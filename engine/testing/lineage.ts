import type { Lineage } from "../../shared/lineage.ts";

/** Each link as `to ← from`, with `~` for one whose values are derived, and each column of unknown origin as `to ← ?`. */
export const arrows = ({ links, unknown }: Lineage) =>
  [
    ...new Set([
      ...links.map(
        ({ from, to, how }) =>
          `${to.dataset}.${to.column} ← ${how === "derived" ? "~" : ""}${from.dataset}.${from.column}`,
      ),
      ...unknown.flatMap(({ to }) => (to ? `${to.dataset}.${to.column} ← ?` : [])),
    ]),
  ].sort();

/** A transformation whose steps, each given as YAML, follow one another. */
export function chain(steps: string[], head = ""): string {
  const hops = steps.slice(1).map((_, at) => `{ from: S${at + 1}, to: S${at + 2} }`);
  return `samovar: 1\n${head}\nsteps:\n${steps.map((step, at) => `  - { name: S${at + 1}, ${step} }\n`).join("")}hops: [${hops.join(", ")}]\n`;
}

export const jobOf = (entries: string[], head = "") =>
  chain(["type: start", ...entries], head).replace("\nsteps:", "\nentries:");
