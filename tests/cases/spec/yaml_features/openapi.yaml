openapi: 3.0.3
x-shared:
  - &query { in: query, name: unnamed }
  - &kind { type: string }
  - &kind { type: integer }
  - &words { enum: [on, NO, 06:30, 2026-03-01, 007, !custom tagged] }
paths:
  /a:
    get:
      operationId: first
      operationId: last
      parameters:
        - { name: redefined, <<: *query, schema: *kind }
        - { <<: [*query], name: words, schema: *words }
        - { <<: *query, schema: { maximum: 99999999999999999999, properties: { 1.10: {}, true: {}, null: {} } } }
