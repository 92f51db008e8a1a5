openapi: 3.0.3
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
paths:
  /rooms/{ids}/{view}:
    get:
      operationId: find
      parameters:
        - { name: ids, in: path, required: true, schema: { type: array, items: { type: integer } } }
        - { name: view, in: path, required: true, style: matrix, schema: { type: string } }
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: floor, in: query, explode: false, schema: { type: array, items: { type: integer } } }
        - { name: wing, in: query, style: pipeDelimited, schema: { type: array, items: { type: string } } }
        - { name: where, in: query, style: deepObject, schema: { type: object } }
        - { name: size, in: query, schema: { type: object, properties: { min: { type: number } } } }
        - { name: near, in: query, content: { application/json: { schema: { type: array } } } }
        - { name: limit, in: query, schema: { type: integer, default: 20 } }
        - { name: X-Seats, in: header, schema: { type: array, items: { type: integer } } }
        - { name: Authorization, in: header, schema: { type: string } }
        - { name: quiet, in: cookie, schema: { type: boolean } }
        - { name: desk, in: cookie, schema: { type: string } }
      responses: { 204: { description: Done } }
