samovar: 1
name: load-price-lists
description: Loads the price lists that suppliers drop in a folder, and sends bad rows back
steps:
  - name: Price lists
    type: drop-folder
    folder: suppliers/inbox
    fields:
      - { name: sku, headings: [Artikel, Item No] }
      - { name: name, headings: [Bezeichnung, title] }
      - { name: price, type: decimal, headings: [Preis, unit_price] }
      - { name: stock, type: integer, headings: [Bestand, qty] }
      - { name: valid_from, type: date, headings: [Gültig ab], optional: true }
    quietSeconds: 0
    fileFields:
      - { name: file, value: name }
  - name: Check
    type: validate
    rules:
      - { field: sku, required: true }
      - { field: price, condition: price > 0, message: The price must be above zero }
  - name: Load prices
    type: table-output
    connection: warehouse
    table: supplier_prices
    createTable: true
  - name: Return bad rows
    type: reject-workbook
    folder: suppliers/returned
hops:
  - { from: Price lists, to: Check }
  - { from: Check, to: Load prices }
  - { from: Price lists, to: Return bad rows, output: rejected }
  - { from: Check, to: Return bad rows, output: rejected }
notes:
  - text: Press Run. Three suppliers' files are loaded and archived, and suppliers/returned gets a workbook of bad rows for each. Put a file back in the inbox, and it is not loaded again.
    position: [40, 264]
    size: [472, 72]
layout:
  Price lists: [40, 40]
  Check: [264, 40]
  Load prices: [488, 40]
  Return bad rows: [488, 152]
