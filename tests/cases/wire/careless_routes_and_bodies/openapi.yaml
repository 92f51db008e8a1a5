openapi: 3.0.3
servers: [{ url: "http://UPSTREAM" }]
x-shared:
  - &id { name: id, in: path, schema: { type: integer } }
  - &kind { name: kind, in: query, required: true, schema: { type: string } }
  - &note { schema: { $ref: "#/components/schemas/Note" } }
paths:
  /express/:id/:literal: { get: { operationId: express, parameters: [*id] } }
  /flask/<int:id>: { get: { operationId: flask, parameters: [*id] } }
  /cased/{ID}: { get: { operationId: cased, parameters: [*id] } }
  /spring/{id}{?kind,size}: { get: { operationId: spring, parameters: [*id, *kind] } }
  /restated?kind={kind}&v=1: { get: { operationId: restated, parameters: [*kind] } }
  /words:
    get:
      operationId: words
      parameters:
        - { name: "X-Team ", in: header, schema: { type: string, pattern: "/^[a-z]+$/i" } }
        - { name: level, in: query, schema: { type: [string, "null"], enum: [1, 2] } }
        - { name: form, in: query, schema: { enum: ["a[&b]", "c[&b]"] } }
  /1: { post: { operationId: body_is_schema, requestBody: { $ref: "#/components/schemas/Note" } } }
  /2: { post: { operationId: body_has_schema, requestBody: *note } }
  /3:
    post: { operationId: media_is_schema, requestBody: { content: { json: { $ref: "#/components/schemas/Note" } } } }
  /4: { post: { operationId: listed_types, requestBody: { content: { "text/xml, application/json": *note } } } }
  /5: { post: { operationId: amazon, requestBody: { content: { application/x-amz-json-1.1: *note } } } }
components:
  schemas:
    Note: { properties: { text: { type: string } } }
