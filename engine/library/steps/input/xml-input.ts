import { detectedRemedies } from "../../../connectors/formats/records/detect-records.ts";
import { detectToSave, documentActions, planDocuments } from "../../../connectors/formats/records/nested-source.ts";
import { childOutputs } from "../../../connectors/formats/records/nesting.ts";
import { xmlNesting } from "../../../connectors/formats/xml/xml-lists.ts";
import { noRowsRemedies } from "../../../connectors/formats/records/outside-rows.ts";
import { sourceCaption, sourceInputs } from "../../../connectors/formats/records/record-source.ts";
import { repeatRemedies, xmlInputSettings } from "../../../connectors/formats/xml/xml-reader.ts";
import { defineStep } from "../../../sdk/step.ts";

const orders = `<orders>
  <order id="1"><zip>01234</zip><line sku="a">2</line><line sku="b">1</line></order>
  <order id="2"><zip>98765</zip><line sku="c">5</line></order>
</orders>`;

export default defineStep({
  label: "XML input",
  icon: "code-xml",
  help:
    "Reads XML, from files or from a field, with XPath. With only a file chosen it finds the rows and their fields. " +
    "Names are spelt as in the document, prefixes included.",
  keywords: ["get data from xml", "xpath", "parse", "read"],
  opens: [".xml", ".xml.gz"],
  settings: xmlInputSettings,
  inputs: sourceInputs,
  outputs: childOutputs,
  caption: sourceCaption,

  plan: (given, context) => planDocuments(xmlNesting, given, context),

  actions: documentActions(xmlNesting),
  remedies: async (given, failures, context) => [
    ...(await detectedRemedies(detectToSave(xmlNesting))(given, failures, context)),
    ...noRowsRemedies(failures),
    ...repeatRemedies(failures),
  ],

  examples: [
    {
      title: "Everything detected",
      settings: { file: "stock.xml" },
      files: { "stock.xml": '<stock><item id="007"><price>1.250</price></item><item id="012"><price/></item></stock>' },
      output: {
        fields: { id: "text", price: "decimal" },
        rows: [
          ["007", "1.250"],
          ["012", null],
        ],
      },
    },
    {
      title: "Lines, with values from their order",
      settings: {
        file: "orders.xml",
        rows: "/orders/order/line",
        fields: [
          { name: "order", path: "../@id", type: "integer" },
          { name: "zip", path: "../zip" },
          { name: "sku", path: "@sku" },
          { name: "count", path: ".", type: "integer" },
        ],
      },
      files: { "orders.xml": orders },
      output: {
        fields: { order: "integer", zip: "text", sku: "text", count: "integer" },
        rows: [
          [1, "01234", "a", 2],
          [1, "01234", "b", 1],
          [2, "98765", "c", 5],
        ],
      },
    },
    {
      title: "Orders and their lines, to two outputs",
      settings: { file: "orders.xml", key: ["id"], children: [{ name: "lines", path: "line" }] },
      files: { "orders.xml": orders },
      output: {
        fields: { id: "integer", zip: "text" },
        rows: [
          [1, "01234"],
          [2, "98765"],
        ],
      },
      otherOutputs: {
        lines: [
          [1, 1, "a", 2],
          [1, 2, "b", 1],
          [2, 1, "c", 5],
        ],
      },
    },
    {
      title: "Any XPath, on a field",
      settings: {
        textField: "xml",
        dropSource: true,
        rows: "//order[line/@sku = 'b']",
        fields: [
          { name: "items", path: "sum(line)", type: "integer" },
          { name: "last", path: "line[last()]", asXml: true },
        ],
      },
      input: { fields: { xml: "text" }, rows: [[orders]] },
      output: { fields: { items: "integer", last: "text" }, rows: [[3, '<line sku="b">1</line>']] },
    },
  ],
});
