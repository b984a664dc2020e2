samovar: 1
name: every-night
description: Keep a star schema up to date. Each run reads only what has changed in the shop
entries:
  - name: Start
    type: start
  - name: A day passes
    description: Stands in for a real shop. A customer joins, another moves, an order is changed and forty come in
    type: sql
    connection: shop
    sql: |
      CREATE TABLE IF NOT EXISTS days (day DATE);
      CREATE TABLE IF NOT EXISTS customers (customer_id INTEGER PRIMARY KEY, name TEXT, city TEXT, updated_at DATETIME);
      CREATE TABLE IF NOT EXISTS orders (order_id INTEGER PRIMARY KEY, customer_id INTEGER, ordered_on DATE, tea TEXT,
        quantity INTEGER, updated_at DATETIME);
      CREATE TEMP TABLE today AS SELECT count(*) + 1 AS n, date('2025-03-01', count(*) || ' days') AS day FROM days;
      INSERT INTO days SELECT day FROM today;
      UPDATE customers SET city = 'Porto', updated_at = day FROM today WHERE customer_id = n - 1;
      INSERT INTO customers SELECT n, 'Café ' || n, 'Leeds', day FROM today;
      UPDATE orders SET quantity = quantity + 10, updated_at = day || ' 09:00:00' FROM today WHERE order_id = n;
      WITH RECURSIVE each (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM each WHERE i < 40)
      INSERT INTO orders SELECT NULL, i % n + 1, day, iif(i % 3, 'Earl Grey', 'Oolong'), i % 5 + 1,
        datetime(day, (600 + 10 * i) || ' minutes') FROM each, today;
    transaction: true
    checkpoint: true
  - name: Customers
    type: transformation
    file: nightly-star/changed-customers.transform.yaml
  - name: Sales
    type: transformation
    file: nightly-star/changed-orders.transform.yaml
  - name: All there?
    type: checks
    connection: mart
    table: fact_sales
    checks:
      - { check: unique, column: order_id }
      - { check: total, column: quantity, otherConnection: shop, otherTable: orders }
hops:
  - { from: Start, output: always, to: A day passes }
  - { from: A day passes, to: Customers }
  - { from: Customers, to: Sales }
  - { from: Sales, to: All there? }
notes:
  - text: Press Run a few times. The first run makes the shop's tables and the star schema in mart. Each later one loads only that day's changes.
    position: [40, 168]
    size: [280, 108]
layout:
  Start: [40, 40]
  A day passes: [264, 40]
  Customers: [488, 40]
  Sales: [488, 200]
  All there?: [712, 200]
