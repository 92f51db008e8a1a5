openapi: 3.0.3
info: { title: Shop, version: "1" }
paths:
  /things:
    get:
      operationId: listThings
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
        - { name: cursor, in: query, schema: { type: string } }
      responses: &anything
        "200":
          description: Anything
          content: { application/json: { schema: {} } }
  /things/{id}:
    parameters: &id
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: getThing
      parameters:
        - { name: colour, in: query, schema: { type: string } }
      responses: *anything
    put:
      operationId: putThing
      responses: *anything
    delete:
      operationId: deleteThing
      responses: *anything
  /orders/{id}:
    parameters: *id
    post:
      operationId: order
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                count: { type: integer, maximum: 100 }
                note: { type: string, nullable: true }
                password: { type: string }
                address:
                  type: object
                  properties: { city: { type: string }, zip: { type: string } }
      responses: *anything
  /payments/{id}:
    parameters: *id
    post:
      operationId: pay
      parameters:
        - { name: Idempotency-Key, in: header, schema: { type: string } }
      responses: *anything
  /shipments/{id}:
    parameters: *id
    post:
      operationId: ship
      responses: *anything
