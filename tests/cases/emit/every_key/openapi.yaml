openapi: 3.1.0
info: { title: Awkward, version: "1" }
servers: [{ url: "https://awkward.example.com/v1" }]
security: [{ bearer: [] }, { basic: [] }, { query: [], cookie: [] }, { oauth: [read] }, {}]
paths:
  /type/{self}:
    get:
      operationId: match
      tags: [odd]
      description: "Ends a comment */ and a \"#string\"##.\n```rust\npanic!()\n```\n\u202Eturned\u202C, {{ tera }}, a|b, <b>, \\, \e[2J"
      servers: [{ url: "https://other.example.com" }]
      parameters:
        - { name: self, in: path, required: true, style: matrix, explode: true, schema: { type: string } }
        - { name: self, in: query, allowReserved: true, schema: { type: string, description: "\u202Eturned" } }
        - { name: "page[filter]", in: query, content: { application/json: { schema: { $ref: "#/components/schemas/Node" } } } }
        - { name: X-Trace, in: header, schema: { type: string } }
        - { name: flavour, in: cookie, explode: false, schema: { type: string } }
      responses: { "200": { description: ok, content: { text/plain: {} } } }
    delete:
      operationId: Match
      tags: [odd]
      parameters: [{ name: self, in: path, required: true, schema: { type: string } }]
      responses: { "204": { description: gone } }
  /aux:
    put:
      operationId: con
      tags: [odd]
      requestBody: { content: { application/octet-stream: {} } }
      responses: { "204": { description: done } }
    post:
      operationId: 2fa
      tags: [odd]
      requestBody:
        content:
          multipart/form-data:
            schema: { type: object, properties: { photo: { type: string, format: binary } } }
            encoding: { photo: { contentType: image/png } }
      responses: { "204": { description: done } }
  /std:
    put:
      operationId: mod
      tags: [hidden]
      requestBody: { content: { application/json: { schema: { type: array, items: { type: integer } } } } }
      responses: { "204": { description: done } }
    post:
      operationId: tools
      tags: [hidden]
      parameters: [{ name: id, in: query, schema: { type: string } }]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema: { type: object, properties: { id: { type: string }, list: { type: array, items: { type: string } } } }
            encoding: { list: { style: pipeDelimited, explode: false, allowReserved: true } }
      responses: { "204": { description: done } }
  /nodes:
    get:
      operationId: listNodes
      parameters:
        - { name: page, in: query, schema: { type: integer } }
        - { name: offset, in: query, schema: { type: integer } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        "200":
          description: ok
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Node" } }
                  next: { type: string }
                  more: { type: boolean }
    post:
      operationId: createNode
      parameters: [{ name: Idempotency-Key, in: header, schema: { type: string } }]
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Node" } } } }
      responses:
        "201": { description: made, content: { application/json: { schema: { $ref: "#/components/schemas/Node" } } } }
components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    basic: { type: http, scheme: basic }
    query: { type: apiKey, in: query, name: key }
    cookie: { type: apiKey, in: cookie, name: session }
    oauth:
      type: oauth2
      flows: { clientCredentials: { tokenUrl: "https://awkward.example.com/token", scopes: { read: Reads } } }
  schemas:
    Node:
      type: object
      required: [name]
      properties:
        name: { type: string }
        size: { type: integer }
        pin: { type: string, format: password }
        children: { type: array, items: { $ref: "#/components/schemas/Node" } }
