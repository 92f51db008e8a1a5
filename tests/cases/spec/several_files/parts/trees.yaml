get:
  parameters: [{ name: id, in: path, schema: { type: integer } }]
  responses:
    200: { content: { application/json: { schema: { $ref: "../openapi.yaml#/components/schemas/Tree" } } } }
