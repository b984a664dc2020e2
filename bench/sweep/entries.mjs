/**
 * How each type of step is timed, in order, so that a reader finds what a writer before it has left. An entry has:
 * - `settings`, or a function of the number of rows that gives them;
 * - `plain`, for a field or row step, which may cost no more than reading the CSV does;
 * - `source`, if it takes no rows, and `side`, the port and the file of a second input;
 * - `before`, a step that gives it the field it needs, whose time counts as its own;
 * - `most`, for a step that does something slow for each row.
 */
const plain = (settings, more) => ({ settings, plain: true, ...more });
const other = (settings, more) => ({ settings, ...more });
const source = (settings, more) => ({ settings, source: true, ...more });
const fields = (...names) => names.map((field) => ({ field }));
const adding = (field, expression) => ({ type: "formula", formulas: [{ field, expression }] });

const onSqlite = (settings, more) =>
  other({ connection: "db", table: "orders", ...settings }, { most: 100_000, ...more });
const inSql = (settings) => other({ connection: "db", ...settings }, { most: 100_000 });
const byOrder = { keys: [{ column: "order_id" }] };
const byCustomer = { side: ["lookup", "customers.csv"] };
const perFile = { most: 1000, before: adding("path", "'copies/' || to_text(order_id) || '.txt'") };

export const timed = {
  "text-file-input": source({ file: "${DATA}/orders.csv" }),
  "generate-rows": source((count) => ({ count, fields: [{ name: "a", value: "x" }], numberField: "n" }), {
    plain: true,
  }),
  "list-ranges": source((count) => ({ first: "1", last: String(count) }), { most: 100_000 }),
  "data-grid": source(
    (count) => ({
      fields: [{ name: "a" }, { name: "n", type: "integer" }],
      rows: Array.from({ length: count }, (_, row) => ["x", row]),
    }),
    { most: 1000 },
  ),

  "clone-rows": plain({ clones: 1, numberField: "clone" }),
  "fill-nulls": plain({ fills: [{ field: "note", value: "none" }] }),
  filter: plain({ condition: "status <> 'cancelled' and quantity > 3" }),
  flatten: plain({ field: "note", into: ["first", "second"] }),
  formula: plain({
    formulas: [
      { field: "total", expression: "unit_price * quantity" },
      { field: "email", expression: "lower(email)" },
    ],
  }),
  "map-values": plain({
    field: "status",
    values: [
      { from: "shipped", to: "sent" },
      { from: "pending", to: "open" },
    ],
  }),
  regex: plain({
    field: "sku",
    pattern: String.raw`([A-Z]+)-(\d+)`,
    result: "valid",
    fields: [{ name: "series" }, { name: "number", type: "integer" }],
  }),
  "row-if-empty": plain({}),
  sample: plain({ keep: "random", rows: 1000 }),
  "select-fields": plain({
    fields: [
      { field: "order_id", type: "text" },
      { field: "sku", rename: "article" },
    ],
  }),
  sequence: plain({ field: "line" }),
  "split-field": plain({
    field: "sku",
    separator: "-",
    fields: [{ name: "series" }, { name: "number", type: "integer" }],
  }),
  "split-to-rows": plain({ field: "email", separator: "@", partField: "part" }),
  switch: plain({ value: "status", cases: [{ value: "shipped", output: "sent" }] }),
  unpivot: plain({ keyField: "kind", columns: ["country", "status"].map((field) => ({ field, into: "value" })) }),
  validate: plain({ rules: [{ field: "quantity", required: true, condition: "quantity between 0 and 1000" }] }),
  checks: plain({
    checks: [
      { check: "not-null", field: "customer_id" },
      { check: "range", field: "quantity", min: "0", max: "1000" },
      { check: "unique", field: "order_id", level: "warn" },
    ],
  }),
  lookup: plain({ keys: [{ field: "customer_id", lookup: "customer_id" }], values: fields("segment") }, byCustomer),
  unique: plain({ by: fields("customer_id") }),
  "group-by": plain({ by: ["country", "status"], aggregates: [{ name: "sum", function: "sum", field: "unit_price" }] }),
  pivot: plain({
    by: ["country"],
    keyField: "status",
    otherKeys: "ignore",
    columns: ["shipped", "pending"].map((key) => ({ name: key, key, field: "quantity", function: "sum" })),
  }),
  abort: plain((allowedRows) => ({ allowedRows })),
  delay: plain({ wait: 0 }),
  dummy: plain({}),
  "write-to-log": plain({ mostRows: 10 }),
  "sub-transformation": plain({ file: "inner.transform.yaml" }),
  "rows-to-result": other({}),

  javascript: other({ script: 'var domain = email.split("@")[1];', fields: [{ name: "domain" }] }),
  sort: other({ by: fields("customer_id", "ordered_at") }),
  window: other({ by: ["customer_id"], values: [{ name: "before", function: "previous", field: "ordered_at" }] }),
  join: other({ keys: [{ field: "customer_id", right: "customer_id" }] }, { side: ["right", "customers.csv"] }),
  compare: other({ keys: ["order_id"] }, { side: ["old", "orders.csv"] }),
  "fuzzy-match": other({ field: "status", lookupField: "name", most: 2 }, { ...byCustomer, most: 100_000 }),
  sql: other({ sql: "SELECT country, sum(unit_price) AS total FROM input GROUP BY country" }),

  "text-file-output": other({ file: "orders-again.csv" }),
  "json-output": other({ file: "orders.json" }),
  "json-input": source({ file: "orders.json" }),
  "sql-file-output": other({ file: "orders.sql", table: "orders", database: "sqlite" }, { most: 100_000 }),
  "xml-output": other({ file: "orders.xml" }, { most: 100_000 }),
  "xml-input": source({ file: "orders.xml" }, { most: 100_000 }),
  "xml-nodes": source({ file: "orders.xml" }, { most: 100_000 }),
  "excel-output": other({ file: "orders.xlsx" }, { most: 100_000 }),
  "excel-input": source({ file: "orders.xlsx" }, { most: 100_000 }),
  "parquet-output": other({ file: "orders.parquet" }),
  "parquet-input": source({ file: "orders.parquet" }),
  "cube-output": other({ file: "orders.cube" }),
  "cube-input": source({ file: "orders.cube" }),
  "dbf-input": source({ file: "orders.dbf", encoding: "windows-1252" }),

  "process-files": other(
    { operation: "copy", fileField: "from", targetField: "path" },
    {
      ...perFile,
      before: {
        ...perFile.before,
        formulas: [...perFile.before.formulas, ...adding("from", "'inner.transform.yaml'").formulas],
      },
    },
  ),
  "file-exists": other({ fileField: "path" }, perFile),
  "files-to-result": other({ field: "path" }, perFile),
  "list-files": source({ folder: "copies" }, { most: 1000 }),
  "count-lines": source({ file: "${DATA}/orders.csv" }),
  "properties-input": source({ file: "${DATA}/orders.csv" }, { most: 100_000 }),
  "load-file": source({ file: "copies/*.txt" }, { most: 1000 }),
  "run-flow": other({ file: "empty.transform.yaml", rowsPerRun: 10 }, { most: 1000 }),
  "run-program": other({ program: process.execPath, arguments: [{ value: "--version" }] }, { most: 20 }),
  "set-variables": other({ variables: [{ field: "sku", name: "SKU" }] }, { most: 1 }),

  "table-output": onSqlite({}),
  "table-input": source({ connection: "db", sql: "SELECT * FROM orders" }, { most: 100_000 }),
  "database-lookup": onSqlite({ ...byOrder, values: [{ column: "sku", name: "found" }] }),
  "database-join": inSql({ sql: "SELECT sku AS found FROM orders WHERE order_id = ?", parameters: ["order_id"] }),
  "execute-sql": inSql({
    run: "each-row",
    sql: "UPDATE orders SET quantity = 0 WHERE order_id = ?",
    parameters: ["order_id"],
  }),
  update: onSqlite(byOrder),
  delete: onSqlite(byOrder),
  "insert-update": onSqlite(byOrder),
  "synchronize-table": onSqlite({ ...byOrder, flagField: "flag" }, { before: adding("flag", "'changed'") }),
  dimension: onSqlite({
    table: "history",
    createTable: true,
    keys: fields("sku"),
    columns: fields("country"),
    keyColumn: "id",
  }),
  "surrogate-key": onSqlite({ table: "kinds", createTable: true, keys: fields("country", "sku"), keyColumn: "id" }),
  "load-related-records": onSqlite({
    table: "kinds",
    legacyId: "order_id",
    paths: [{ field: "email", path: "kinds.sku" }],
  }),
  "list-tables": source({ connection: "db" }, { most: 1000 }),
  "table-exists": inSql({ tableField: "status" }),
};

export const notTimed = {
  "it needs a server": ["call-procedure", "database-sequence", "mail", "rest", "upload-file"],
  "it needs a Kettle": ["kettle"],
  "it is timed with sub-transformation": ["rows-from-parent", "rows-to-parent"],
  "it is timed in the suite drop-folder": ["drop-folder", "reject-workbook"],
  "it only runs another flow, once": ["inject-metadata"],
  "it only hands on what a job holds": ["rows-from-result", "files-from-result"],
  "it does no work on rows": ["describe-fields", "placeholder", "step-metrics"],
};
