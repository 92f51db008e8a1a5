openapi: 3.1.0
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM/{region}/", variables: { region: { default: north } } }]
paths:
  /_files/{name}:stat/:
    parameters:
      - $ref: "#/components/parameters/Name"
      - { name: depth, in: query, schema: { type: string } }
    get:
      operationId: stat
      parameters: [{ name: depth, in: query, schema: { type: integer } }]
      responses: { 204: { description: Done } }
  /status?brief#public:
    get:
      operationId: status
      servers: [{ url: "http://UPSTREAM/own" }]
      responses: { 204: { description: Done } }
components:
  parameters:
    Name: { name: name, in: path, required: true, schema: { type: string } }
