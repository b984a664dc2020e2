samovar: 1
name: old-shop
description: Move an old system's customers and orders into an application's own tables
connections:
  app: { type: sqlite, file: app.sqlite }
steps:
  - name: Make the tables
    type: execute-sql
    connection: app
    sql: |
      CREATE TABLE IF NOT EXISTS town (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
      CREATE TABLE IF NOT EXISTS tea (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
      CREATE TABLE IF NOT EXISTS customer (id INTEGER PRIMARY KEY, name TEXT NOT NULL,
        town_id INTEGER REFERENCES town, referrer_id INTEGER REFERENCES customer);
      CREATE TABLE IF NOT EXISTS contacts (id INTEGER PRIMARY KEY,
        customer_id INTEGER NOT NULL REFERENCES customer, kind TEXT NOT NULL, phone TEXT NOT NULL);
      CREATE TABLE IF NOT EXISTS sale (id INTEGER PRIMARY KEY,
        customer_id INTEGER NOT NULL REFERENCES customer, day DATE NOT NULL);
      CREATE TABLE IF NOT EXISTS items (sale_id INTEGER NOT NULL REFERENCES sale,
        tea_id INTEGER NOT NULL REFERENCES tea, quantity INTEGER NOT NULL);
  - name: Old customers
    type: text-file-input
    file: migration/old-customers.csv
  - name: Load customers
    type: load-related-records
    connection: app
    table: customer
    legacyId: number
    paths:
      - { field: name, path: customer.name }
      - { field: town, path: customer.town.name, lookup: create }
      - { field: referred_by, path: customer.referrer.@legacy }
      - { field: phone, path: "customer.contacts[0].phone" }
      - { path: "customer.contacts[0].kind", value: landline }
      - { field: mobile, path: "customer.contacts[1].phone" }
      - { path: "customer.contacts[1].kind", value: mobile }
  - name: Old orders
    type: text-file-input
    file: migration/old-orders.csv
  - name: Load orders
    type: load-related-records
    onError: set-aside
    waitFor: [Load customers]
    connection: app
    table: sale
    legacyId: number
    paths:
      - { field: customer, path: sale.customer.@legacy }
      - { field: ordered_on, path: sale.day }
      - { field: tea1, path: "sale.items[0].tea.name", lookup: create }
      - { field: quantity1, path: "sale.items[0].quantity" }
      - { field: tea2, path: "sale.items[1].tea.name", lookup: create }
      - { field: quantity2, path: "sale.items[1].quantity" }
hops:
  - { from: Old customers, to: Load customers }
  - { from: Old orders, to: Load orders }
notes:
  - text: Press Run. One order names a customer who does not exist, so it is set aside with its items. Correct it in old-orders.csv and run again, and only that order is loaded.
    position: [40, 264]
    size: [420, 88]
layout:
  Make the tables: [40, 40]
  Old customers: [264, 40]
  Load customers: [488, 40]
  Old orders: [264, 152]
  Load orders: [488, 152]
