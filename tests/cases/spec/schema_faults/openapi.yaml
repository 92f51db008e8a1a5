openapi: 3.0.3
paths:
  /a:
    post:
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Nullable"
                - $ref: "#/components/schemas/Slips"
                - $ref: "#/components/schemas/Look alikes"
                - $ref: "#/components/schemas/Look_alikes"
components:
  schemas:
    Nullable:
      properties:
        listed: { type: string, enum: [a], nullable: true }
        referred: { $ref: "#/components/schemas/Slips", nullable: true, description: Kept, type: string }
        merged: { allOf: [{ $ref: "#/components/schemas/Slips" }], nullable: true, readOnly: true }
    Slips:
      required: [bounded, bounded]
      properties:
        bounded: { type: Integer, minimum: "0", exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false }
        marked: { type: string, required: true, enum: [1, true], maxLength: 5.0, minLength: -1 }
        choices: { type: array, items: [{ type: string }], enum: [x, y] }
        bare: string
        port: { type: string, format: int-or-string }
        free: { type: object, x-kubernetes-preserve-unknown-fields: true }
        x-order: 3
    Look alikes:
      properties:
        $ref: { type: string }
        nullable: { type: boolean }
        required: { type: boolean }
      example: { $ref: "#/nowhere", nullable: true }
    Look_alikes:
      oneOf: [{ $ref: "#/components/schemas/Cat" }, { $ref: "#/components/schemas/Dog" }, { $ref: "#/components/schemas/Eel" }]
      discriminator: { propertyName: kind, mapping: { tom: Cat } }
    Cat: { type: object }
    Dog: { properties: { kind: { enum: [hound] } } }
    Eel: { type: object }
