openapi: 3.0.3
info: { title: Case, version: "1" }
servers: [{ url: "http://UPSTREAM" }]
paths:
  /form:
    post:
      operationId: form
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                note: { type: string }
                sizes: { type: array, items: { type: integer } }
                ship: { type: object, properties: { city: { type: string } } }
            encoding: { ship: { style: deepObject, explode: true } }
      responses: { 204: { description: Done } }
  /parts:
    post:
      operationId: parts
      requestBody:
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                tags: { type: array, items: { type: string } }
                scan: { type: string, format: binary }
            encoding: { scan: { contentType: image/png } }
      responses: { 204: { description: Done } }
  /raw:
    put:
      operationId: raw
      requestBody: { content: { application/pdf: { schema: { type: string, format: binary } } } }
      responses: { 204: { description: Done } }
  /xml:
    put:
      operationId: xml
      requestBody: { content: { application/xml: { schema: { type: object } } } }
      responses: { 204: { description: Done } }
