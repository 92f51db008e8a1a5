openapi: 3.0.3
info: { title: Shop, version: "1" }
servers: [{ url: "https://shop.example.com" }]
paths:
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: integer } }]
    get:
      operationId: getOrder
      summary: One order.
      responses: { "200": { description: ok } }
    put:
      operationId: reopenOrder
      summary: Reopens an order.
      responses: { "204": { description: done } }
  /stock:
    get:
      operationId: getStock
      summary: What is in stock.
      responses: { "200": { description: ok } }
