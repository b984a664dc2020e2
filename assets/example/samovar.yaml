samovar: 1
name: Tea shop
connections:
  warehouse: { type: sqlite, file: warehouse.sqlite }
  shop: { type: sqlite, file: shop.sqlite }
  mart: { type: sqlite, file: mart.sqlite }
  web-shop: { type: api, url: "http://127.0.0.1:8642", requestsPerSecond: 20 }
