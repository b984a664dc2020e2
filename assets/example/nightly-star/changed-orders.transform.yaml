samovar: 1
name: changed-orders
description: The facts of new and changed orders. Run every-night first, which makes the shop's tables
steps:
  - name: Changed orders
    type: table-input
    connection: shop
    sql: SELECT * FROM orders
    cursor: { column: updated_at }
  - name: Customer key
    type: dimension
    connection: mart
    table: dim_customer
    mode: infer
    keys:
      - { field: customer_id }
    dateField: ordered_on
    keyColumn: customer_key
  - name: Tea key
    type: surrogate-key
    connection: mart
    table: dim_tea
    createTable: true
    keys:
      - { field: tea, column: name }
    keyColumn: tea_key
  - name: Day key
    type: surrogate-key
    connection: mart
    table: dim_day
    createTable: true
    keys:
      - { field: ordered_on, column: day }
    keyColumn: day_key
  - name: Sales facts
    type: insert-update
    connection: mart
    table: fact_sales
    createTable: true
    keys:
      - { column: order_id }
    columns:
      - { field: order_id }
      - { field: customer_key }
      - { field: tea_key }
      - { field: day_key }
      - { field: quantity }
hops:
  - { from: Changed orders, to: Customer key }
  - { from: Customer key, to: Tea key }
  - { from: Tea key, to: Day key }
  - { from: Day key, to: Sales facts }
layout:
  Changed orders: [40, 40]
  Customer key: [264, 40]
  Tea key: [488, 40]
  Day key: [264, 200]
  Sales facts: [488, 200]
