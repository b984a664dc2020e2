samovar: 1
name: web-orders
description: Loads the new orders of an API, and their lines. First start the API, with "node api/web-shop.mjs"
steps:
  - name: New orders
    type: rest
    connection: web-shop
    url: orders
    paging: cursor
    pagePath: next_cursor
    rows: $.data[*]
    fields:
      - { name: id, type: integer }
      - { name: updated_at, type: instant }
      - { name: email, path: customer.email }
    children:
      - name: lines
        fields:
          - { name: tea }
          - { name: packs, type: integer }
    key: [id]
    cursor: { field: updated_at, parameter: updated_since }
  - name: Orders
    type: table-output
    connection: mart
    table: web_orders
    createTable: true
  - name: Lines
    type: table-output
    connection: mart
    table: web_order_lines
    createTable: true
hops:
  - { from: New orders, to: Orders }
  - { from: New orders, output: lines, to: Lines }
layout:
  New orders: [40, 120]
  Orders: [320, 60]
  Lines: [320, 180]
