openapi: 3.1.0
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
paths:
  /keys/{id}:
    put:
      operationId: save
      description: "*/ \"# {{ 1 }} ```"
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
        - { name: id, in: query, schema: { type: string } }
        - { name: id, in: header, schema: { type: string } }
        - { name: id, in: cookie, schema: { type: string } }
        - { name: $top, in: query, schema: { type: integer } }
        - { name: "cut<", in: query, schema: { type: string, enum: [on, NO, 12:30] } }
        - { name: "page[size]", in: query, schema: { type: integer } }
      requestBody:
        content:
          application/json:
            schema: { type: object, properties: { id: { type: integer }, self: { type: string } } }
      responses: { 204: { description: Done } }
