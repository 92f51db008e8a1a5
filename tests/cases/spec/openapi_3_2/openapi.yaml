openapi: 3.2.0
servers:
  - url: https://{region}.tides.example:{port}/
    variables: { region: { default: north }, port: { default: 8443 } }
paths:
  /tides:
    $ref: "#/components/pathItems/Tides"
    servers: [{ url: /beta }]
components:
  securitySchemes:
    user: { type: oauth2, flows: { authorizationCode: { tokenUrl: /token } } }
    token: { type: http, scheme: Token }
    jwt: { type: http, scheme: Bearer }
    certificate: { type: mutualTLS }
  mediaTypes:
    Readings: { itemSchema: { $ref: "#reading" } }
  pathItems:
    Tides:
      query:
        security: [{ certificate: [] }]
        parameters:
          - { name: all, in: querystring, content: { application/x-www-form-urlencoded: { schema: { type: object } } } }
          - { name: port, in: cookie, style: cookie, schema: { $ref: "urn:tides:port", maxLength: 5 } }
        responses:
          2xx: { content: { application/jsonl: { $ref: "#/components/mediaTypes/Readings" } } }
      additionalOperations:
        PURGE:
          requestBody:
            content:
              application/x-www-form-urlencoded:
                encoding: { a: { style: form }, b: { explode: false }, c: { contentType: application/json } }
  schemas:
    Port: { $id: "urn:tides:port", type: string }
    Reading:
      $anchor: reading
      $defs: { Height: { type: [number, null] } }
      prefixItems: [{ $ref: "#/$defs/Height" }, true]
      items: false
