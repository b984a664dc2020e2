import type { Flow, Step } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";

type Declared = Partial<Record<"name" | "field" | "rename" | "column" | "value" | "type", string>>;
export type StatedTypes = Map<string | undefined, string | undefined>;

const TEXT_BY_DEFAULT = ["data-grid", "generate-rows", "text-file-input", "javascript"];

function declaredBy({ type, settings }: Step): Declared[] {
  if (type === "sequence") return [{ name: settings.field as string, type: "integer" }];
  const lookedUp = type === "database-lookup" ? settings.values : undefined;
  const listed = (settings.fields ?? settings.formulas ?? lookedUp ?? []) as Declared[];
  if (type === "step-metrics")
    return listed.map(({ name, value }) => ({ name, type: value === "name" || value === "type" ? "text" : "integer" }));
  return TEXT_BY_DEFAULT.includes(type) ? listed.map((each) => ({ type: "text", ...each })) : listed;
}

/** The types that earlier steps state, by field. A query's are not known before it runs. */
export function typesBefore({ steps, hops }: Pick<Flow, "steps" | "hops">, { name }: Pick<Step, "name">): StatedTypes {
  const enabled = hops.filter(({ disabled }) => !disabled);
  const declared = [...reachable(enabled, name, "upstream")]
    .filter((each) => each !== name)
    .flatMap((each) => steps.filter((step) => step.name === each))
    .flatMap(declaredBy)
    .filter(({ type }) => type);
  return new Map(
    declared.toReversed().map((each) => [each.rename ?? each.name ?? each.field ?? each.column, each.type]),
  );
}
