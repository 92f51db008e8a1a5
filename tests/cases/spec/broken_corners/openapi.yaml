openapi: 3.0.3
paths:
  /survivors/{undeclared}/{key+}:
    get:
      operationId: twice
      parameters:
        - { name: key, in: path, style: form, schema: { type: integer }, examples: { a: { $ref: "#/nowhere" } } }
        - { name: stray, in: path, schema: { type: string } }
        - { name: ids, in: query, style: simple, required: "true", type: array }
      responses:
        200: { content: { application/json: { schema: { $ref: "#/components/schemas/Outer" } } } }
        404: { $ref: "#/components/responses/Missing" }
        teapot: {}
    head: { operationId: twice }
  /casualties:
    post:
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Outer" } } } }
    put:
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Loop" } } } }
    patch:
      requestBody: { $ref: absent.yaml }
    get:
      parameters: [{ in: query }]
    head:
      parameters: [{ name: a, in: footer }]
    options: soon
  /unclosed/{id:
    get: {}
components:
  schemas:
    Outer: { items: { $ref: "#/components/schemas/Inner" } }
    Inner: { properties: { up: { $ref: "#/components/schemas/Outer" }, lost: { $ref: "#/components/schemas/Lost" } } }
    Loop: { $ref: "#/components/schemas/Loop" }
