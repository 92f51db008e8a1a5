openapi: 3.0.3
info: { title: Odd, version: "1" }
paths:
  /a: { get: { operationId: same, responses: {} } }
  /b: { get: { operationId: same, responses: {} } }
  /g: { get: { operationId: broken, parameters: [{ $ref: "#/nowhere" }], responses: {} } }
