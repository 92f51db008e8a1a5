openapi: 3.0.3
paths:
  /a:
    get: { parameters: [{ name: size, in: query, schema: { $ref: "#/components/schemas/Size" } }] }
    delete: { x-internal: true }
