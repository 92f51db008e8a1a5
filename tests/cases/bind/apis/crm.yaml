openapi: 3.0.3
info: { title: CRM, version: "1" }
components:
  securitySchemes:
    key: { type: apiKey, in: header, name: X-Key }
paths:
  /accounts:
    get:
      operationId: listAccounts
      servers: [{ url: "https://other.example.com" }]
      parameters: [{ name: Authorization, in: header, schema: { type: string } }]
      responses: {}
