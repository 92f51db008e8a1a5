openapi: 3.1.0
info:
  title: Contacts
  version: 1.0.0
  description: An address book for each user. The token says whose book a request is about.
servers:
  - url: http://127.0.0.1:8104
security:
  - token: []

paths:
  /contacts:
    get:
      operationId: listContacts
      summary: The user's contacts, three to a page
      parameters:
        - { name: q, in: query, description: "Part of a name or address, in any case", schema: { type: string } }
        - { name: cursor, in: query, description: The last page's next_cursor, schema: { type: string } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [contacts, next_cursor]
                properties:
                  contacts: { type: array, items: { $ref: "#/components/schemas/Contact" } }
                  next_cursor: { type: [string, "null"] }
    post:
      operationId: createContact
      summary: Adds a contact to the user's book
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Contact" }
      responses:
        "201":
          description: The new contact
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Contact" }
        "409":
          description: The book already holds this e-mail address
          content:
            application/json:
              schema:
                type: object
                required: [message]
                properties:
                  message: { type: string }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  schemas:
    Contact:
      type: object
      required: [id, full_name, email]
      properties:
        id: { type: string, readOnly: true }
        full_name: { type: string, minLength: 1, maxLength: 200 }
        email: { type: string, format: email }
