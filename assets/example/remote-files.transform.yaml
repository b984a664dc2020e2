samovar: 1
name: remote-files
description: Gather a partner's CSV files into one Parquet file, from a folder or a server
parameters:
  FROM: { default: data, description: "A folder, or an address such as sftp://partner/~/out" }
  TO: { default: reports, description: "A folder, or an address such as s3://sales/orders" }
connections:
  partner: { type: sftp, host: sftp.example.com, user: ana }
  lake: { type: s3 }
steps:
  - name: Read orders
    type: text-file-input
    file: ${FROM}/orders*.csv
    fileFields:
      - { name: source, value: name }
  - name: Write Parquet
    type: parquet-output
    file: ${TO}/orders.parquet
hops:
  - { from: Read orders, to: Write Parquet }
layout:
  Read orders: [40, 40]
  Write Parquet: [264, 40]
