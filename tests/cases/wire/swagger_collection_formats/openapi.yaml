swagger: 2.0
info: { title: Case, version: "1" }
host: UPSTREAM
basePath: /v1
schemes: [http]
paths:
  /jobs:
    post:
      operationId: submit
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - { name: csv, in: query, type: array, items: { type: integer } }
        - { name: tsv, in: query, type: array, collectionFormat: tsv, items: { type: integer } }
        - { name: ssv, in: formData, type: array, collectionFormat: ssv, items: { type: integer } }
        - { name: multi, in: formData, type: array, collectionFormat: multi, items: { type: integer } }
      responses: { 204: { description: Done } }
