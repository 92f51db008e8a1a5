openapi: 3.0.3
info: { title: Status, version: "1" }
paths:
  /: { get: { responses: { "200": { description: ok, content: { application/json: {} } } } } }
