import { detectJson } from "../../../connectors/formats/json/detect-json.ts";
import { jsonInputSettings } from "../../../connectors/formats/json/input-settings.ts";
import { jsonFormat } from "../../../connectors/formats/json/json-reader.ts";
import { detectAction, withDetected } from "../../../connectors/formats/detection/detection.ts";
import { detectedRemedies } from "../../../connectors/formats/records/detect-records.ts";
import { readDocuments } from "../../../connectors/formats/records/documents.ts";
import { noRowsRemedies } from "../../../connectors/formats/records/outside-rows.ts";
import { planSource, sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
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
  caption: sourceCaption,

  async plan(given, context) {
    const settings = await withDetected(given, context, detectJson);
    const detected = settings !== given;
    const format = jsonFormat(settings, detected, detected && !given.rows);
    return planSource(
      { ...settings, binaryAsBase64: true },
      { format, read: (file) => readDocuments(file, format, settings, context.environment) },
      context,
    );
  },

  actions: { detect: detectAction(detectJson) },
  remedies: async (given, failures, context) => [
    ...(await detectedRemedies(detectJson)(given, failures, context)),
    ...noRowsRemedies(failures),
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
