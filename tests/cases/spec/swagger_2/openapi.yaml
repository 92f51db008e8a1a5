swagger: 2.0
host: kiln.example
basePath: /v1/
schemes: [http, https]
produces: [application/json, text/csv]
security: [{ key: [] }]
securityDefinitions:
  key: { type: apiKey, in: query, name: api_key }
  login: { type: basic }
  machine: { type: oauth2, flow: application, tokenUrl: "https://id.example/token", scopes: { fire: "", admin: "" } }
parameters:
  Cones: { name: cones, in: query, type: array, items: { type: integer } }
paths:
  /firings/{shelves}:
    parameters:
      - { name: shelves, in: path, type: array, items: { type: string }, collectionFormat: pipes }
      - { name: dry, in: query, type: string }
    put:
      security: [{ machine: [fire] }, { login: [] }]
      parameters:
        - $ref: "#/parameters/Cones"
        - { name: dry, in: query, type: boolean, required: true }
        - { name: tags, in: query, type: array, items: { type: string }, collectionFormat: multi }
        - { name: X-Racks, in: header, type: array, items: { type: string }, collectionFormat: tsv }
        - { name: firing, in: body, required: true, schema: { $ref: "#/definitions/Firing" } }
      responses:
        200: { schema: { $ref: "#/definitions/Firing" }, headers: { Link: { type: string } } }
  /photos:
    post:
      schemes: [http]
      security: []
      produces: []
      parameters:
        - { name: photo, in: formData, type: file, required: true, description: A picture }
        - { name: glazes, in: formData, type: array, items: { type: string } }
      responses:
        default: { schema: { type: file } }
definitions:
  Firing:
    discriminator: kind
    properties:
      kind: { type: string }
      peak: { type: integer, x-nullable: true }
  Raku:
    allOf: [{ $ref: "#/definitions/Firing" }]
  NakedRaku:
    x-discriminator-value: naked
    allOf: [{ $ref: "#/definitions/Raku" }]
