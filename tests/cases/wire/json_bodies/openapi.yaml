openapi: 3.0.3
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
paths:
  /nodes:
    patch:
      operationId: amend
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema:
              allOf:
                - { type: object, required: [id], properties: { id: { type: string, readOnly: true } } }
                - type: object
                  properties:
                    owner: { type: string, nullable: true }
                    serial: { type: integer }
                    ratio: { type: number, minimum: 0, exclusiveMinimum: true }
                    code: { type: string, pattern: "^(?!00)\\d+$" }
                    counts: { type: object, additionalProperties: { type: integer } }
                    tree: { $ref: "#/components/schemas/Tree" }
                    paint:
                      oneOf:
                        - { type: object, required: [hex], properties: { hex: { type: string } } }
                        - { type: object, required: [ral], properties: { ral: { type: integer } } }
      responses: { 204: { description: Done } }
    delete:
      operationId: remove
      requestBody:
        required: true
        content: { application/json: { schema: { type: array, items: { type: integer } } } }
      responses: { 204: { description: Done } }
components:
  schemas:
    Tree:
      type: object
      properties: { leaf: { type: boolean }, left: { $ref: "#/components/schemas/Tree" } }
