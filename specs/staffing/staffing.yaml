openapi: 3.0.3
info:
  title: Staffing
  version: 1.4.0
  description: |
    People, workload and missions at a consulting firm.

    It has the faults of real APIs, on purpose: queries are snake_case but the POST is camelCase, an unknown
    parameter is ignored with a 200, and a month that is not YYYY-MM gets a bare 500.
servers:
  - url: http://127.0.0.1:8101
security:
  - apiKey: []

paths:
  /employees:
    get:
      operationId: listEmployees
      summary: Consultants, five to a page
      parameters:
        - { name: skill, in: query, description: Only those with this skill, schema: { type: string } }
        - name: level
          in: query
          description: Lowest level in the skill
          schema: { $ref: "#/components/schemas/Level" }
        - { name: branch, in: query, schema: { $ref: "#/components/schemas/Branch" } }
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [items, has_more]
                properties:
                  items: { type: array, items: { $ref: "#/components/schemas/Employee" } }
                  has_more: { type: boolean }

  /employees/{employee_id}:
    get:
      operationId: getEmployee
      summary: One consultant
      parameters:
        - $ref: "#/components/parameters/EmployeeId"
      responses:
        "200":
          description: The consultant
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Employee" }
        "404": { $ref: "#/components/responses/Problem" }

  /employees/{employee_id}/load:
    get:
      operationId: getLoad
      summary: A consultant's booked and free days in a month
      parameters:
        - $ref: "#/components/parameters/EmployeeId"
        - { name: month, in: query, required: true, schema: { type: string } }
      responses:
        "200":
          description: The month's load, out of 20 working days
          content:
            application/json:
              schema:
                type: object
                required: [employee_id, month, booked_days, free_days]
                properties:
                  employee_id: { type: string }
                  month: { type: string }
                  booked_days: { type: integer }
                  free_days: { type: integer }
        "404": { $ref: "#/components/responses/Problem" }

  /missions:
    get:
      operationId: listMissions
      summary: Every open mission
      responses:
        "200":
          description: The missions
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Mission" } }

  /missions/{mission_id}:
    get:
      operationId: getMission
      summary: One mission
      parameters:
        - { name: mission_id, in: path, required: true, description: Like m-101, schema: { type: string } }
      responses:
        "200":
          description: The mission
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Mission" }
        "404": { $ref: "#/components/responses/Problem" }

  /bookings:
    post:
      operationId: createBooking
      summary: Books a consultant's days on a mission
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Booking" }
      responses:
        "201":
          description: The new booking
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Booking" }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    apiKey: { type: apiKey, in: header, name: X-Api-Key }

  parameters:
    EmployeeId: { name: employee_id, in: path, required: true, description: Like c-005, schema: { type: string } }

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
    Level: { type: integer, minimum: 1, maximum: 5 }
    Branch: { type: string, enum: [Lyon, Nantes, Paris] }

    Employee:
      type: object
      required: [id, name, branch, languages, day_rate, skills]
      properties:
        id: { type: string }
        name: { type: string }
        branch: { $ref: "#/components/schemas/Branch" }
        languages: { type: array, items: { type: string } }
        day_rate: { type: integer, description: In euros }
        skills:
          type: object
          description: Levels by skill
          additionalProperties: { $ref: "#/components/schemas/Level" }

    Mission:
      type: object
      required: [id, title, needs, ftes, start_month, end_month, months, max_day_rate]
      properties:
        id: { type: string }
        title: { type: string }
        needs:
          type: array
          items:
            type: object
            required: [skill, level]
            properties:
              skill: { type: string }
              level: { $ref: "#/components/schemas/Level" }
        ftes: { type: integer, description: Full-time equivalents needed }
        start_month: { type: string }
        end_month: { type: string }
        months: { type: integer }
        max_day_rate: { type: integer, description: In euros }

    Booking:
      type: object
      required: [id, employeeId, missionId, month, days]
      properties:
        id: { type: string, readOnly: true }
        employeeId: { type: string }
        missionId: { type: string }
        month: { type: string }
        days: { type: integer, minimum: 1 }
