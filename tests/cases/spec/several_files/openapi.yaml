openapi: 3.1.0
paths:
  /trees/{id}: { $ref: parts/trees.yaml }
  /copies:
    get:
      parameters:
        - { name: like, in: query, schema: { $ref: "#/paths/~1trees~1%7Bid%7D/get/parameters/0/schema" } }
components:
  schemas:
    Tree: { properties: { fruit: { $ref: "parts/Tree.json" } } }
