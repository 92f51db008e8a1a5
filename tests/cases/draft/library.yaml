openapi: 3.1.0
info: { title: Town Library, version: "1" }
paths:
  /books:
    get:
      operationId: listBooks
      summary: "Books on the \"shelves\", it's said. Sorted by title."
      parameters:
        - { name: q, in: query, description: Part of a title, schema: { type: string } }
        - { name: "filter[kind]", in: query, schema: { enum: [novel, atlas] } }
        - { name: cursor, in: query, schema: { type: string } }
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Spine" } }
                  meta: { properties: { next_cursor: { type: [string, "null"] } } }
  /books/{book_id}:
    get:
      operationId: getBook
      summary: One book
      parameters: [{ name: book_id, in: path, required: true, schema: { type: string } }]
      responses:
        "200":
          description: The book
          content: { application/json: { schema: { $ref: "#/components/schemas/Book" } } }
  /branches/{item}/loans:
    get:
      parameters:
        - { name: item, in: path, required: true, schema: { type: string } }
        - { name: page, in: query, schema: { type: integer } }
      responses:
        "200":
          description: Loans
          content:
            application/json:
              schema:
                type: array
                items: { properties: { end: { type: string }, label: { type: string }, card_token: { type: string } } }
components:
  schemas:
    Spine:
      required: [id]
      properties: { id: { type: integer }, title: { type: string }, cover_url: { type: string } }
    Book:
      allOf:
        - $ref: "#/components/schemas/Spine"
        - properties:
            status: { enum: [in, out], description: "Whether it is \e[31mlent." }
            author: { properties: { name: { type: string } } }
            sequel: { $ref: "#/components/schemas/Book" }
            copies: { type: object, additionalProperties: { type: integer } }
            binding:
              oneOf:
                - { properties: { glue: { type: string } } }
                - { properties: { thread: { type: string } } }
