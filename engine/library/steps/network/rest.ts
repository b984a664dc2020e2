import { MAIN } from "../../../../shared/flow.ts";
import { childOutputs } from "../../../connectors/formats/records/nesting.ts";
import { readingRemedies } from "../../../connectors/formats/records/remedies.ts";
import { remediesFor } from "../../../connectors/network/doubts.ts";
import { detectItems, findLists } from "../../../connectors/network/items/detect-items.ts";
import { planRest } from "../../../connectors/network/items/plan-rest.ts";
import { restSettings } from "../../../connectors/network/items/requests.ts";
import { defineStep } from "../../../sdk/step.ts";

export default defineStep({
  label: "REST",
  icon: "globe",
  help: "Sends a web request for each row, or one if no hop arrives, and gives a row for each page of the answer or for each of its items. Detect finds the paging, the items and their fields. Use copies for several requests at a time. A preview sends only requests that read.",
  keywords: ["rest client", "http client", "http post", "api", "web service", "url", "pagination", "oauth"],
  settings: restSettings,
  inputs: [{ name: MAIN, optional: true }],
  outputs: childOutputs,
  caption: ({ method, methodField, url = "", urlField }) =>
    `${methodField ?? method} ${urlField ?? url.replace(/^https?:\/\/([^/@]*@)?|\?.*/g, "")}`,
  plan: planRest,
  actions: {
    detect: { label: "Detect", at: "fields", run: detectItems },
    splitLists: { label: "Find lists", at: "children", run: findLists },
  },
  remedies: ({ fields, keepZeros }, failures, { conventions }) => [
    ...remediesFor(failures),
    ...readingRemedies({ fields, keepZeros }, failures, conventions),
  ],
  examples: [
    {
      title: "Look each row up",
      server: "http",
      settings: {
        url: "http://${HOST}:${PORT}/rates/{code}.json",
        parameters: [{ name: "code", in: "path", field: "currency" }],
        authentication: "basic",
        user: "ana",
        password: "${PASSWORD}",
      },
      files: { "server/rates/EUR.json": '{"rate": 1.08}' },
      input: { fields: { currency: "text" }, rows: [["EUR"]] },
      output: { fields: { currency: "text", answer: "text" }, rows: [["EUR", '{"rate": 1.08}']] },
    },
    {
      title: "Orders and their lines",
      server: "http",
      settings: {
        url: "http://${HOST}:${PORT}/orders.json",
        authentication: "basic",
        user: "ana",
        password: "${PASSWORD}",
        rows: "$.data[*]",
        key: ["id"],
        children: [{ name: "lines" }],
      },
      files: { "server/orders.json": '{"data": [{"id": 7, "lines": [{"sku": "a"}, {"sku": "b"}]}]}' },
      output: { fields: { id: "integer" }, rows: [[7]] },
      otherOutputs: {
        lines: [
          [7, 1, "a"],
          [7, 2, "b"],
        ],
      },
    },
  ],
});
