openapi: 3.1.0
info: { title: Depot, version: "1" }
security: [{ key: [] }]
paths:
  /parts:
    get:
      operationId: listParts
      parameters:
        - { name: page, in: query, schema: { type: integer, minimum: 1 } }
        - { name: kind, in: query, schema: { type: string, enum: [bolt, wing-nut, self, Value, "3/8"] } }
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Part" } }
  /parts/{id}:
    parameters: [{ $ref: "#/components/parameters/Id" }]
    get:
      operationId: getPart
      summary: "One part.\n```\npanic!()\n```"
      responses:
        "200":
          description: The part
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Part" }
    patch:
      operationId: editPart
      parameters: [{ name: Idempotency-Key, in: header, schema: { type: string } }]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                shelf: { type: [string, "null"] }
      responses: { "204": { description: Done } }
    delete:
      operationId: deletePart
      responses: { "204": { description: Done } }
  /parts/{id}/photo:
    get:
      operationId: getPhoto
      parameters: [{ $ref: "#/components/parameters/Id" }]
      responses: { "200": { description: The photo, content: { image/png: {} } } }
  /orders/{id}:
    post:
      operationId: order
      parameters: [{ $ref: "#/components/parameters/Id" }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [count]
              properties:
                count: { type: integer, minimum: 1 }
                at: { type: string }
      responses:
        "201":
          description: The order
          content:
            application/json:
              schema: { type: object, required: [number], properties: { number: { type: integer } } }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
  parameters:
    Id: { name: id, in: path, required: true, schema: { type: string } }
  schemas:
    Result:
      type: object
      required: [stock]
      properties:
        stock: { type: integer }
    Part:
      allOf:
        - $ref: "#/components/schemas/Result"
        - required: [tags]
          properties:
            tags: { type: array, items: { type: string } }
            type: { type: string, enum: [bolt] }
            unitPrice: { type: number }
            unit_price: { oneOf: [{ type: string }, { type: number }] }
            replacedBy: { anyOf: [{ $ref: "#/components/schemas/Part" }, { type: "null" }] }
            pieces: { type: array, items: { $ref: "#/components/schemas/Part" } }
            counts: { type: object, additionalProperties: { $ref: "#/components/schemas/Result" } }
            source:
              oneOf:
                - { type: object, required: [vendor], properties: { vendor: { type: string } } }
                - { type: object, required: [plant], properties: { plant: { type: integer } } }
