// A run's inputs and outputs, as OpenLineage has them.
import { version as ownVersion } from "../../../../package.json";
import { groupBy } from "../../../base/groups.ts";
import type { Column } from "../columns.ts";
import { ALL, unique } from "../columns.ts";
import type { Dataset } from "../datasets.ts";
import type { Access } from "../tracer.ts";
import { redactWhole } from "../../../base/secrets.ts";

export const PRODUCER = `pkg:npm/samovar@${ownVersion}`;

export const facet = (version: string, name: string, content: object) => ({
  _producer: PRODUCER,
  _schemaURL: `https://openlineage.io/spec/facets/${version}/${name}.json#/$defs/${name}`,
  ...content,
});

const nameOf = ({ namespace, name, sheet }: Dataset) => ({
  namespace,
  name: redactWhole(sheet ? `${name}#${sheet}` : name),
});

/** Only what is certain. OpenLineage has no word for an unknown origin, so a column with one is left out. */
function columnLineage(columns: Column[]) {
  const fields = Array.from(groupBy(columns, ({ name }) => name)).flatMap(([name, own]) => {
    const sources = own.flatMap((column) => column.sources);
    const isKnown =
      !own.some(({ doubt }) => doubt) &&
      sources.every(({ dataset, column }) => !dataset.isUnresolved && column !== ALL);
    const inputFields = Array.from(
      groupBy(sources, ({ dataset, column }) => `${dataset.key} ${column}`).values(),
      (same) => ({
        ...nameOf(same[0].dataset),
        field: same[0].column,
        transformations: [
          { type: "DIRECT", subtype: same.some(({ isDerived }) => isDerived) ? "TRANSFORMATION" : "IDENTITY" },
        ],
      }),
    );
    return isKnown && inputFields.length > 0 ? [[name, { inputFields }] as const] : [];
  });
  return fields.length > 0
    ? facet("1-2-0", "ColumnLineageDatasetFacet", { fields: Object.fromEntries(fields) })
    : undefined;
}

export function datasetsOf(accesses: Access[], action: Access["action"]) {
  const own = accesses.filter((access) => access.action === action && !access.dataset.isUnresolved);
  return Array.from(groupBy(own, ({ dataset }) => dataset.key).values(), (same) => {
    const [{ dataset }] = same;
    const columns = same.flatMap((access) => access.columns).filter(({ name }) => name !== ALL);
    if (action === "reads") return nameOf(dataset);
    // A catalog takes a schema for the whole of a dataset, and a flow may write only some columns of a table.
    const isWhole = dataset.kind === "file" && columns.length > 0;
    const fields = unique(columns.map(({ name }) => name)).map((name) => ({ name }));
    const schema = isWhole ? facet("1-2-0", "SchemaDatasetFacet", { fields }) : undefined;
    return { ...nameOf(dataset), facets: { schema, columnLineage: columnLineage(columns) } };
  });
}
