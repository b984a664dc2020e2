import { jsonInputSettings } from "../../../connectors/formats/json/input-settings.ts";
import { detectedRemedies } from "../../../connectors/formats/records/detect-records.ts";
import { detectToSave, documentActions, planDocuments } from "../../../connectors/formats/records/nested-source.ts";
import { childOutputs } from "../../../connectors/formats/records/nesting.ts";
import { jsonNesting } from "../../../connectors/formats/json/json-lists.ts";
import { repeatedKeyRemedies } from "../../../connectors/formats/json/repeated-keys.ts";
import { noRowsRemedies } from "../../../connectors/formats/records/outside-rows.ts";
import { sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "JSON input",
  icon: "braces",
  help:
    "Reads JSON and JSON Lines, from files or from a field. With only a file chosen it finds the rows and their fields. " +
    "Numbers keep every digit, and an object or array is given as its JSON.",
  keywords: ["jsonl", "ndjson", "json lines", "jsonpath", "parse", "read"],
  opens: [".json", ".jsonl", ".ndjson", ".json.gz", ".jsonl.gz", ".ndjson.gz"],
  settings: jsonInputSettings,
  inputs: sourceInputs,
  outputs: childOutputs,
  caption: sourceCaption,

  plan: (given, context) => planDocuments(jsonNesting, given, context),

  actions: documentActions(jsonNesting),
  remedies: async (given, failures, context) => [
    // This step has no such setting. The remedy also lists the field as a decimal, which does the same.
    ...(await detectedRemedies(detectToSave(jsonNesting))(given, failures, context)).map((remedy) => ({
      ...remedy,
      settings: Object.fromEntries(Object.entries(remedy.settings).filter(([key]) => key !== "trailingZeros")),
    })),
    ...noRowsRemedies(failures),
    ...repeatedKeyRemedies(failures),
  ],

  examples: [
    {
      title: "Everything detected",
      settings: { file: "orders.json" },
      files: {
        "orders.json":
          '{"page": 1, "orders": [\n{"id": 9007199254740993, "to": {"zip": "01234"}, "total": 12.5},\n{"id": 2, "to": null, "total": 8}]}',
      },
      output: {
        fields: { id: "integer", to_zip: "text", total: "decimal", page: "integer" },
        rows: [
          ["9007199254740993", "01234", "12.5", 1],
          [2, null, "8", 1],
        ],
      },
    },
    {
      title: "JSON Lines",
      settings: {
        file: "log.jsonl",
        fields: [
          { name: "at", type: "instant" },
          { name: "first_tag", path: "tags[0]" },
        ],
      },
      files: { "log.jsonl": '{"at": "2024-01-31T10:00:00Z", "tags": ["a", "b"]}\n{"at": null, "tags": []}\n' },
      output: {
        fields: { at: "instant", first_tag: "text" },
        rows: [
          ["2024-01-31T10:00:00Z", "a"],
          [null, null],
        ],
      },
    },
    {
      title: "Orders and their lines, to two outputs",
      settings: { file: "orders.json", key: ["id"], children: [{ name: "lines" }] },
      files: { "orders.json": '[{"id": 7, "lines": [{"sku": "a"}, {"sku": "b"}]}, {"id": 8, "lines": []}]' },
      output: { fields: { id: "integer" }, rows: [[7], [8]] },
      otherOutputs: {
        lines: [
          [7, 1, "a"],
          [7, 2, "b"],
        ],
      },
    },
    {
      title: "Rows from the answers of an API",
      settings: {
        textField: "body",
        dropSource: true,
        rows: "$.items[*]",
        fields: [{ name: "sku" }, { name: "page", path: "$.page", type: "integer" }],
      },
      input: {
        fields: { shop: "text", body: "text" },
        rows: [
          ["north", '{"page": 1, "items": [{"sku": "a"}, {"sku": "b"}]}'],
          ["south", "Gone"],
        ],
      },
      output: {
        fields: { shop: "text", sku: "text", page: "integer" },
        rows: [
          ["north", "a", 1],
          ["north", "b", 1],
        ],
      },
      rejected: ['body "Gone" cannot be read as JSON (expected a value, found "Gone")'],
    },
  ],
});
