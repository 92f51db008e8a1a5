openapi: 3.0.3
info:
  title: Deskline
  version: "1"
  description: An invented ticket system with flat records, numbered pages and integer ids.
servers:
  - url: https://deskline.example.com/api
paths:
  /tickets:
    get:
      operationId: listTickets
      parameters:
        - { name: status, in: query, schema: { $ref: "#/components/schemas/Status" } }
        - { name: page, in: query, schema: { type: integer, default: 1 } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Ticket" } }
  /tickets/{id}:
    parameters:
      - { name: id, in: path, required: true, description: The ticket's number, schema: { type: integer, minimum: 1 } }
    get:
      operationId: getTicket
      responses:
        "200": { $ref: "#/components/responses/Ticket" }
    patch:
      operationId: updateTicket
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                status: { $ref: "#/components/schemas/Status" }
                note: { type: string, maxLength: 500 }
      responses:
        "200": { $ref: "#/components/responses/Ticket" }
components:
  responses:
    Ticket:
      description: The ticket
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Ticket" }
  schemas:
    Status: { type: string, enum: [open, closed] }
    Ticket:
      type: object
      required: [id, subject, status, priority, created_at]
      properties:
        id: { type: integer }
        subject: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        priority: { type: string, enum: [urgent, high, normal, low] }
        created_at: { type: string, format: date }
