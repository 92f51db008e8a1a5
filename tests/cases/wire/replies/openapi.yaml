openapi: 3.1.0
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
paths:
  /thing:
    get:
      operationId: thing
      responses:
        200:
          description: A thing
          content:
            application/json:
              schema:
                type: object
                properties: { size: { type: integer }, pin: { type: string, format: password } }
