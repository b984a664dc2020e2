import { SettingError } from "../../../base/errors.ts";
import { encodingOf } from "../../../connectors/files/encoding.ts";
import { arrivalPattern, folderIdentity, listArrivals } from "../../../connectors/formats/dropped/arrivals.ts";
import { BAD_FILE, DropRun } from "../../../connectors/formats/dropped/drop-run.ts";
import { headingKey, headingsOf } from "../../../connectors/formats/dropped/headings.ts";
import type { LedgerValue } from "../../../connectors/formats/dropped/ledger.ts";
import { describeLedger } from "../../../connectors/formats/dropped/ledger.ts";
import { proposeFields } from "../../../connectors/formats/dropped/propose-fields.ts";
import type { DropField } from "../../../connectors/formats/dropped/settings.ts";
import { dropSettings } from "../../../connectors/formats/dropped/settings.ts";
import { placeFields } from "../../../connectors/formats/records/file-rows.ts";
import { recordConverter } from "../../../connectors/formats/records/typed-records.ts";
import { fieldAfterReading } from "../../../data/spelling.ts";
import { executionOf } from "../../../runtime/transformations/execution.ts";
import { defineStep } from "../../../sdk/step.ts";
import { judgeFaults } from "../../../connectors/formats/records/retried-faults.ts";

function checkHeadings(fields: DropField[]): void {
  if (fields.length === 0) throw new SettingError("fields", "List the fields, or have Detect propose them");
  const owners = new Map<string, DropField>();
  for (const [index, field] of fields.entries()) {
    for (const heading of headingsOf(field)) {
      const owner = owners.get(headingKey(heading)) ?? field;
      if (owner !== field)
        throw new SettingError(["fields", index, "headings"], `"${heading}" is a heading of ${owner.name} already`);
      owners.set(headingKey(heading), field);
    }
  }
}

export default defineStep({
  label: "Drop folder",
  icon: "folder-input",
  help:
    "Reads the CSV, Excel and JSON files that arrive in a folder, each once, and archives them after the commit. A field " +
    "may have several headings. A file that is still being written is left, and a bad one does not stop the rest.",
  keywords: ["inbox", "hot folder", "watch", "supplier", "csv", "excel", "json", "alias", "archive", "read"],
  settings: dropSettings,
  inputs: [],
  caption: ({ folder }) => folder,
  watches: arrivalPattern,

  async plan(settings, context) {
    const { folder, pattern, sheet, rows, fields } = settings;
    const { conventions, environment } = context;
    checkHeadings(fields);
    await encodingOf(settings.otherEncoding, environment);
    // Built here as well, so that a bad mask is reported before the run.
    recordConverter(settings, conventions);
    const about = placeFields(settings);
    return {
      kind: "source",
      fields: [...fields.map((field) => fieldAfterReading(field, conventions)), ...about],
      rejectedFields: [...fields.map(({ name }) => ({ name, type: "text" as const })), ...about],
      judgeAgain: judgeFaults(settings),
      setsAside: BAD_FILE,
      position: {
        kind: "list of files",
        heedsOthers: true,
        takesMendedRows: true,
        wholeBy: settings.fileFields
          .filter(({ value }) => ["name", "path", "url"].includes(value))
          .map(({ name }) => name),
        howToRepeat: "Export a workbook for each sender, mend it or clear its Problem cells, and drop it in the folder",
        identify() {
          const place = folderIdentity(folder, environment);
          return { place, selection: JSON.stringify([pattern, sheet, rows]), essence: place };
        },
        describe: (value) => ({ summary: describeLedger(value as LedgerValue) }),
      },
      async check() {
        await listArrivals(settings, environment);
      },
      open(run) {
        const drop = new DropRun(settings, context, run);
        const { sources } = executionOf(run);
        return { read: () => drop.read(), retry: (batch) => drop.retry(batch, (origin) => sources.sourceOf(origin)) };
      },
    };
  },

  actions: { propose: { label: "Detect", at: "fields", run: proposeFields } },

  examples: [
    {
      title: "Two suppliers, with their own formats, headings and spellings",
      settings: {
        folder: "inbox",
        quietSeconds: 0,
        fields: [
          { name: "sku", headings: ["Artikel", "Item No"] },
          { name: "price", type: "decimal", headings: ["Preis"] },
          { name: "colour", optional: true },
        ],
        fileFields: [{ name: "file", value: "name" }],
      },
      files: {
        "inbox/a.csv": "Preis;Artikel\n1.204,50;T-1\nfrei;T-2\n",
        "inbox/b.json": '[{"Item No": "T-3", "price": 8.25, "colour": "green"}]',
      },
      output: {
        fields: { sku: "text", price: "decimal", colour: "text", file: "text" },
        rows: [
          ["T-1", "1204.5", null, "a.csv"],
          ["T-3", "8.25", "green", "b.json"],
        ],
      },
      rejected: ['price "frei" is not a decimal (expected like 1.204,50)'],
    },
  ],
});
