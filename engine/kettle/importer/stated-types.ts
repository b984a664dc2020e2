import type { Flow, Step } from "../../../shared/flow.ts";
import { reachable } from "../../../shared/graph.ts";

type Declared = Partial<Record<"name" | "field" | "rename" | "column" | "type", string>>;
export type StatedTypes = Map<string | undefined, string | undefined>;

const TEXT_BY_DEFAULT = ["data-grid", "generate-rows", "text-file-input", "javascript"];

const lookedUp = (type: string, { values = [] }: Step["settings"]) => (type === "database-lookup" ? values : []);

/** The types that earlier steps state, by field. A query's are not known before it runs. */
export function typesBefore({ steps, hops }: Pick<Flow, "steps" | "hops">, { name }: Pick<Step, "name">): StatedTypes {
  const enabled = hops.filter(({ disabled }) => !disabled);
  const declared = [...reachable(enabled, name, "upstream")]
    .filter((each) => each !== name)
    .flatMap((each) => steps.filter((step) => step.name === each))
    .flatMap(({ type, settings }) =>
      ((settings.fields ?? settings.formulas ?? lookedUp(type, settings)) as Declared[]).map((each) =>
        TEXT_BY_DEFAULT.includes(type) ? { type: "text", ...each } : each,
      ),
    )
    .filter(({ type }) => type);
  return new Map(
    declared.toReversed().map((each) => [each.rename ?? each.name ?? each.field ?? each.column, each.type]),
  );
}
