openapi: 3.1.0
info:
  title: Deploys
  version: 1.0.0
  description: The history of a deployment platform. A token sees only its team's services.
servers:
  - url: http://127.0.0.1:8103
security:
  - token: []

paths:
  /services:
    get:
      operationId: listServices
      summary: The services that this token may see
      responses:
        "200":
          description: Their names
          content:
            application/json:
              schema: { type: array, items: { type: string } }

  /services/{service}/deploys:
    get:
      operationId: listDeploys
      summary: A service's deploys, newest first
      parameters:
        - $ref: "#/components/parameters/Service"
        - { name: status, in: query, schema: { $ref: "#/components/schemas/Status" } }
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The deploys
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Deploy" } }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }

  /services/{service}/rollbacks:
    get:
      operationId: listRollbacks
      summary: A service's rollbacks, newest first
      parameters:
        - $ref: "#/components/parameters/Service"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The rollbacks
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Rollback" } }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }

  /deploys/{deploy_id}/log:
    get:
      operationId: getBuildLog
      summary: A deploy's build log
      parameters:
        - { name: deploy_id, in: path, required: true, description: Like d-204, schema: { type: string } }
      responses:
        "200":
          description: The log
          content:
            text/plain:
              schema: { type: string }
        "403": { $ref: "#/components/responses/Problem" }
        "404": { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  parameters:
    Service: { name: service, in: path, required: true, description: "Its name, like checkout", schema: { type: string } }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 100 } }

  responses:
    Problem:
      description: Why the request was refused
      content:
        application/json:
          schema:
            type: object
            required: [message]
            properties:
              message: { type: string }

  schemas:
    Status: { type: string, enum: [running, succeeded, failed] }

    Deploy:
      type: object
      required: [id, service, version, status, started_at, commit]
      properties:
        id: { type: string }
        service: { type: string }
        version: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        started_at: { type: string, format: date-time }
        commit:
          type: object
          required: [author, message]
          properties:
            author: { type: string }
            message: { type: string }

    Rollback:
      type: object
      required: [service, deploy_id, restored_version, rolled_back_at, reason]
      properties:
        service: { type: string }
        deploy_id: { type: string, description: The deploy that was undone }
        restored_version: { type: string }
        rolled_back_at: { type: string, format: date-time }
        reason: { type: string }
