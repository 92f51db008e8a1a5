openapi: 3.0.3
info: { title: Workload, version: "1" }
servers: [{ url: "http://127.0.0.1:8100" }]
security: [{ apiKey: [] }]
paths:
  /profiles/{bytes}:
    get:
      operationId: get_profile
      summary: A profile of about this many bytes
      parameters:
        - { name: bytes, in: path, required: true, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: The profile
          content: { application/json: { schema: { $ref: "#/components/schemas/Profile" } } }
  /orders:
    get:
      operationId: list_orders
      summary: One page of a list of orders
      parameters:
        - { name: total, in: query, required: true, schema: { type: integer } }
        - { name: per_page, in: query, required: true, schema: { type: integer } }
        - { name: page, in: query, schema: { type: integer, minimum: 0 } }
        - { name: delay_ms, in: query, schema: { type: integer } }
      responses:
        "200":
          description: The page
          content: { application/json: { schema: { type: array, items: { $ref: "#/components/schemas/Order" } } } }
    post:
      operationId: create_order
      summary: Adds an order
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [amount], properties: { amount: { type: integer } } }
      responses:
        "200":
          description: The order
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
  /orders/{id}:
    get:
      operationId: get_order
      summary: One order
      parameters:
        - { name: id, in: path, required: true, schema: { type: integer } }
        - { name: delay_ms, in: query, schema: { type: integer } }
      responses:
        "200":
          description: The order
          content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Api-Key }
  schemas:
    Profile:
      type: object
      required: [id, name, history]
      properties:
        id: { type: string }
        name: { type: string }
        history:
          type: array
          items:
            type: object
            properties:
              id: { type: integer }
              client: { type: string }
              days: { type: integer }
              remote: { type: boolean }
              summary: { type: string }
    Order:
      type: object
      required: [id, code, amount]
      properties:
        id: { type: integer }
        code: { type: string }
        amount: { type: integer }
