import { childEntry } from "../../common/child-entry.ts";
import { defineEntry } from "../../../sdk/entry.ts";

const greet = `samovar: 1
parameters: { WHO: { default: nobody } }
steps:
  - { name: One row, type: data-grid, fields: [{ name: word, type: text }], rows: [[hello]] }
  - { name: Write, type: text-file-output, file: "\${WHO}.csv" }
hops: [{ from: One row, to: Write }]
`;

export default defineEntry({
  ...childEntry,
  label: "Transformation",
  icon: "workflow",
  help: "Runs a transformation, once or for each result row. It sees the job's variables, result rows and result files, and may leave others.",
  examples: [
    {
      title: "Once for each result row",
      settings: { file: "greet.transform.yaml", forEachRow: true, parameters: [{ name: "WHO", field: "shop" }] },
      files: { "greet.transform.yaml": greet },
      input: { fields: { shop: "text" }, rows: [["north"], ["south"]] },
      writes: { "north.csv": "word\nhello\n", "south.csv": "word\nhello\n" },
    },
  ],
});
