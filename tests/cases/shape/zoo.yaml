openapi: 3.1.0
info: { title: Zoo, version: "1" }
servers: [{ url: "https://zoo.example" }]
paths:
  /zoo:
    get:
      operationId: getZoo
      responses:
        "200": { description: ok, content: { application/json: { schema: { $ref: "#/components/schemas/Zoo" } } } }
        "202": { description: later }
        4XX:
          description: refused
          content: { application/problem+json: { schema: { properties: { detail: { type: string } } } } }
  /feed:
    post:
      operationId: feed
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                keeper: { type: integer }
                meal: { enum: [fish, hay] }
                names: { type: array, items: { type: string } }
                when: { type: object, required: [hour], properties: { hour: { type: integer }, note: { type: string } } }
      responses:
        "204": { description: fed }
components:
  schemas:
    Zoo:
      type: object
      required: [name, keepers, pets]
      properties:
        name: { type: string }
        state: { enum: [open, closed] }
        keepers: { type: array, items: { $ref: "#/components/schemas/Keeper" } }
        by_name: { type: object, additionalProperties: { $ref: "#/components/schemas/Keeper" } }
        pets: { type: array, items: { $ref: "#/components/schemas/Pet" } }
        owner: { oneOf: [{ type: string }, { $ref: "#/components/schemas/Keeper" }] }
        cat: { $ref: "#/components/schemas/Cat" }
        extra: { type: object }
        visit: { $ref: "#/components/schemas/Visit" }
        open_ended: { type: object, properties: { colour: { type: string } }, additionalProperties: true }
        nested: { $ref: "#/components/schemas/Nested" }
    Visit:
      type: object
      oneOf:
        - allOf: [{ anyOf: [{ $ref: "#/components/schemas/Keeper" }, { type: "null" }] }, { type: object }]
        - { properties: { escort: { $ref: "#/components/schemas/Keeper" } } }
    Keeper:
      type: object
      required: [id, pin]
      properties:
        id: { type: integer }
        day_rate: { type: [number, "null"] }
        pin: { type: string, writeOnly: true }
        boss: { $ref: "#/components/schemas/Keeper" }
    Pet:
      type: object
      required: [kind]
      properties: { kind: { type: string } }
      discriminator: { propertyName: kind }
    Cat:
      allOf: [{ $ref: "#/components/schemas/Pet" }, { required: [lives], properties: { lives: { type: integer } } }]
    Dog:
      allOf: [{ $ref: "#/components/schemas/Pet" }, { properties: { bark: { type: string } } }]
    Nested: { type: array, items: { $ref: "#/components/schemas/Nested" } }
