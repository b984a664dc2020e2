samovar: 1
name: changed-customers
description: A version for each move of a customer. Run every-night first, which makes the shop's tables
steps:
  - name: Changed customers
    type: table-input
    connection: shop
    sql: SELECT * FROM customers
    cursor: { column: updated_at }
  - name: Customer dimension
    type: dimension
    connection: mart
    table: dim_customer
    createTable: true
    keys:
      - { field: customer_id }
    columns:
      - { field: name, onChange: everywhere }
      - { field: city }
    dateField: updated_at
    keyColumn: customer_key
    inferredColumn: is_inferred
hops:
  - { from: Changed customers, to: Customer dimension }
layout:
  Changed customers: [40, 40]
  Customer dimension: [264, 40]
