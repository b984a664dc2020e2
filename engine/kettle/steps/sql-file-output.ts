import { qualified } from "../../connectors/databases/drivers/sql-text.ts";
import type { Mappings } from "../mapping/mapping.ts";
import { outputFiles } from "../settings/record-steps.ts";

export default {
  SQLFileOutput(node, context) {
    const [connection, table] = [node.text("connection"), node.text("table")];
    if (!connection) context.unsupported("It names no connection");
    context.differs("Each statement has a line of its own, with names and values spelt as the database reads them");
    node.ignore("startnewline");
    const settings = {
      ...outputFiles(node, context),
      connection,
      table: table && qualified(node.text("schema"), table),
      create: node.flag("create"),
      empty: node.flag("truncate"),
      append: node.flag("file/append"),
      dateMask: node.text("dateformat"),
      encoding: node.text("encoding"),
    };
    return { type: "sql-file-output", settings };
  },
} satisfies Mappings;
