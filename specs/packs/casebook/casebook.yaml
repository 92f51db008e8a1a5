openapi: 3.1.0
info:
  title: Casebook
  version: "2"
  description: An invented case tracker with nested records, a search by POST, cursors and text keys.
servers:
  - url: https://casebook.example.com/v2
paths:
  /cases/search:
    post:
      operationId: searchCases
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                resolved: { type: boolean }
                pageToken: { type: string }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [cases]
                properties:
                  cases: { type: array, items: { $ref: "#/components/schemas/Case" } }
                  nextPageToken: { type: string }
  /cases/{key}:
    get:
      operationId: getCase
      parameters:
        - $ref: "#/components/parameters/Key"
      responses:
        "200":
          description: The case
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Case" }
  /cases/{key}/resolution:
    post:
      operationId: resolveCase
      parameters:
        - $ref: "#/components/parameters/Key"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                comment:
                  type: object
                  properties:
                    text: { type: string }
      responses:
        "204": { description: Resolved }
components:
  parameters:
    Key:
      { name: key, in: path, required: true, description: Such as CB-12, schema: { type: string, pattern: "^CB-[0-9]+$" } }
  schemas:
    Case:
      type: object
      required: [key, fields]
      properties:
        key: { type: string }
        fields:
          type: object
          required: [title, severity, reportedAt, resolved]
          properties:
            title: { type: string }
            severity: { type: string, enum: [S1, S2, S3] }
            reportedAt: { type: string, format: date }
            resolved: { type: boolean }
