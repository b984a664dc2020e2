import { writeFileSync } from "node:fs";

/** Old customers with two phones each, and the application's tables that they go into. */

export function writeCustomers(file, from, to) {
  const line = (_, at) =>
    `C${from + at},Customer ${from + at},Town ${(from + at) % 500},555-${from + at},777-${from + at}\n`;
  writeFileSync(file, `number,name,town,phone,mobile\n${Array.from({ length: to - from }, line).join("")}`);
}

export const tables = `DROP TABLE IF EXISTS contacts, customer, town, samovar_legacy_ids;
  CREATE TABLE town (id int AUTO_INCREMENT PRIMARY KEY, name varchar(40) UNIQUE);
  CREATE TABLE customer (id int AUTO_INCREMENT PRIMARY KEY, name varchar(60), town_id int,
    FOREIGN KEY (town_id) REFERENCES town (id));
  CREATE TABLE contacts (id int AUTO_INCREMENT PRIMARY KEY, customer_id int NOT NULL, phone varchar(20),
    FOREIGN KEY (customer_id) REFERENCES customer (id))`;

/** Counts the contacts that are under the right customer, in the right town, with the right line in the log. */
export const linked = `SELECT COUNT(*) FROM samovar_legacy_ids JOIN customer c ON c.id = new_id
  JOIN town t ON t.id = town_id JOIN contacts ON customer_id = c.id
  WHERE c.name = CONCAT('Customer ', SUBSTR(phone, 5)) AND BINARY legacy_id = CONCAT('C', SUBSTR(phone, 5))
    AND t.name = CONCAT('Town ', SUBSTR(phone, 5) % 500)`;

export const flowFor = (file) =>
  JSON.stringify({
    samovar: 1,
    parameters: { OUT: { default: "" } },
    connections: {
      db: {
        type: "mysql",
        host: "${DB_HOST}",
        port: "${DB_PORT}",
        database: "${DB_NAME}",
        user: "${DB_USER}",
        password: "${DB_PASSWORD}",
      },
    },
    steps: [
      { name: "Read", type: "text-file-input", file },
      {
        name: "Load",
        type: "load-related-records",
        connection: "db",
        table: "customer",
        legacyId: "number",
        commitRows: 10_000,
        paths: [
          { field: "name", path: "customer.name" },
          { field: "town", path: "customer.town.name", lookup: "create" },
          { field: "phone", path: "customer.contacts[0].phone" },
          { field: "mobile", path: "customer.contacts[1].phone" },
        ],
      },
    ],
    hops: [{ from: "Read", to: "Load" }],
  });
