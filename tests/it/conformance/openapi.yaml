openapi: 3.1.0
info: { title: Fixtures, version: "1" }
paths:
  /text:
    get:
      operationId: getText
      responses: { "200": { description: Text, content: { text/plain: {} } } }
    put:
      operationId: putText
      responses: { "204": { description: Done } }
  /image:
    get:
      operationId: getImage
      responses: { "200": { description: An image, content: { image/png: {} } } }
  /audio:
    get:
      operationId: getAudio
      responses: { "200": { description: A sound, content: { audio/wav: {} } } }
  /document:
    get:
      operationId: getDocument
      responses: { "200": { description: A document, content: { application/pdf: {} } } }
  /job:
    get:
      operationId: getJob
      responses: { "200": { description: A job, content: { application/json: {} } } }
  /missing:
    get:
      operationId: getMissing
      responses: { "200": { description: Never given } }
