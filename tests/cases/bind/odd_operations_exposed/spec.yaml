openapi: 3.0.3
info: { title: 3D Café, version: "1" }
paths:
  /a: { get: { operationId: same, responses: {} } }
  /b: { get: { operationId: same, responses: {} } }
  /c: { get: { operationId: 2faStatus, deprecated: true, summary: Status, description: Of the second factor., responses: {} } }
  /d: { get: { operationId: 一覧, responses: {} } }
  /e: { get: { operationId: searchOperations, responses: {} } }
  /f: { get: { operationId: listEveryWidgetThatWasEverMadeInAnyOfOurFactoriesByColourAndBySize, responses: {} } }
  /g: { get: { operationId: broken, parameters: [{ $ref: "#/nowhere" }], responses: {} } }
