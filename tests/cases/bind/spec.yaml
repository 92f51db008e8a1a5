# For the cases that have no spec of their own.
openapi: 3.0.3
info: { title: Corner Shop, version: "1" }
servers: [{ url: "https://shop.example.com/v1" }]
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List orders
      tags: [orders]
      parameters:
        - { name: status, in: query, description: Only these, schema: { $ref: "#/components/schemas/Status" } }
        - { name: page, in: query, schema: { type: integer, format: int32 } }
        - { name: "page[size]", in: query, schema: { type: integer, minimum: 1, maximum: 50, default: 20 } }
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Order" } }
    post:
      operationId: createOrder
      summary: Place an order
      tags: [orders]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sku]
              properties:
                sku: { type: string, pattern: "^[A-Z]", description: The product }
                count: { type: integer, minimum: 1 }
                idempotency_key: { type: string }
                address:
                  type: object
                  required: [city]
                  properties:
                    city: { type: string, description: Where it goes }
                    zip: { type: string }
      responses:
        "201": &order
          description: The order
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
  /orders/{id}:
    parameters:
      - { name: id, in: path, required: true, description: The order's number, schema: { type: integer, minimum: 1 } }
    get:
      operationId: getOrder
      tags: [orders]
      responses: { "200": *order }
    delete:
      operationId: cancelOrder
      tags: [orders]
      responses: { "204": { description: Cancelled } }
  /products:
    get:
      operationId: listProducts
      tags: [products]
      parameters:
        - { name: sku, in: query, schema: { type: string, maxLength: 12, pattern: "[0-9]$" } }
        - { name: Page, in: query, schema: { type: integer, default: 0 } }
        - { name: offset, in: query, schema: { type: integer } }
        - { name: pageToken, in: query, schema: { type: string } }
      responses:
        "200": &list
          description: Products
          content: { application/json: { schema: { type: array, items: {} } } }
  /search:
    post:
      operationId: search
      tags: [products]
      requestBody:
        content: { application/json: { schema: { type: object, properties: { text: { type: string } } } } }
      responses: { "200": *list }
  /events:
    get:
      operationId: listEvents
      responses:
        "200":
          <<: *list
          headers: { Link: { schema: { type: string } } }
components:
  schemas:
    Status: { type: string, enum: [open, paid, sent] }
    Order:
      type: object
      properties:
        id: { type: integer }
        sku: { type: string }
        status: { $ref: "#/components/schemas/Status" }
