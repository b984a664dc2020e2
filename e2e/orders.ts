import { loadSqlite } from "../engine/base/sqlite-module.ts";

/** A dirty file on its way into SQLite, through one step. */
export const ordersProject = (through = "type: dummy") => ({
  "samovar.yaml": "samovar: 1\nconnections:\n  db: { type: sqlite, file: db.sqlite }\n",
  "orders.csv":
    'id,day,price\n1,2024-01-05,2.50\n2,2024-01-06,"1.204,50"\n3,2024-02-30,4\n4,2024-01-08,"7,25"\n5,2024-01-09,6\n',
  "orders.transform.yaml": `samovar: 1
steps:
  - name: Read orders
    type: text-file-input
    file: orders.csv
    fields: [{ name: id, type: integer }, { name: day, type: date }, { name: price, type: decimal }]
  - { name: Between, ${through} }
  - { name: Load orders, type: table-output, connection: db, table: orders, createTable: true }
hops:
  - { from: Read orders, to: Between }
  - { from: Between, to: Load orders }
layout: { Read orders: [40, 80], Between: [280, 80], Load orders: [520, 80] }
`,
});

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const wholeOrders = [
  [1, "2024-01-05", 2.5],
  [2, "2024-01-06", 1204.5],
  [3, "2024-02-29", 4],
  [4, "2024-01-08", 7.25],
  [5, "2024-01-09", 6],
];

export function loadedOrders(designer) {
  const database = new (loadSqlite())(designer.path("db.sqlite"), { readonly: true });
  const rows = database.prepare("SELECT id, day, CAST(price AS REAL) FROM orders ORDER BY id").raw().all();
  database.close();
  return rows;
}
