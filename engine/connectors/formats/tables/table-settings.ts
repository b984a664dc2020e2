import type { z } from "zod";
import { setting } from "../../../sdk/settings.ts";

const advanced = true;

export const headerSetting = setting
  .flag("Header row", {
    inline: true,
    placeholder: "Detect",
    description: "Whether a row of column names stands above the data.",
  })
  .optional();

/** What a text file and a sheet may hold beside the rows of one table. */
export const tableSettings = {
  headerRows: setting
    .count("Rows of the header", {
      advanced,
      minimum: 1,
      placeholder: "Detect",
      description: "For headings that take up several rows.",
    })
    .optional(),
  totals: setting
    .choice(
      "Rows of totals",
      { check: "Leave out those that add up, fail others", skip: "Leave them all out", keep: "Read them as rows" },
      { advanced },
    )
    .default("check"),
  knownRows: setting
    .list(
      "Rows in doubt",
      setting.object({
        row: setting.text("Row", { description: "Its values, as the error quotes them." }),
        is: setting.choice("Is", { data: "Data", total: "No data" }),
      }),
      { advanced: true, description: "Settles single rows that may be totals or footers." },
    )
    .optional(),
  otherTables: setting
    .choice(
      "Other tables",
      { fail: "Stop the run", ignore: "Read only the first table", rows: "Read everything as rows" },
      { advanced, description: "Notes and copies of the header are left out, unless everything is read as rows." },
    )
    .default("fail"),
};

export type TableSettings = z.output<z.ZodObject<typeof tableSettings>>;
