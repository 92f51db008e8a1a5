openapi: 3.1.0
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
security: [{ apiKey: [], tenant: [] }]
paths:
  /me:
    get:
      operationId: me
      parameters: [{ name: tenant, in: query, schema: { type: string } }]
      responses: { 204: { description: Done } }
  /health:
    get:
      operationId: health
      security: []
      responses: { 204: { description: Done } }
  /admin:
    get:
      operationId: admin
      security: [{ root: [] }]
      responses: { 204: { description: Done } }
components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Key }
    tenant: { type: apiKey, in: query, name: tenant }
    root: { type: http, scheme: bearer }
