openapi: 3.1.0
info:
  title: Flights
  version: 2.0.0
  description: A travel agency's gateway to three flight providers, any of which may be down. Prices are in euros.
servers:
  - url: http://127.0.0.1:8102
security:
  - token: []

paths:
  /providers/{provider}/offers:
    get:
      operationId: searchOffers
      summary: One provider's flights on a route and day
      parameters:
        - { name: provider, in: path, required: true, schema: { type: string, enum: [aurora, borealis, cirrus] } }
        - { name: origin, in: query, required: true, schema: { $ref: "#/components/schemas/Airport" } }
        - { name: destination, in: query, required: true, schema: { $ref: "#/components/schemas/Airport" } }
        - { name: date, in: query, required: true, schema: { type: string, format: date } }
        - { name: passengers, in: query, required: true, schema: { type: integer, minimum: 1 } }
      responses:
        "200":
          description: The offers, in no order
          content:
            application/json:
              schema: { type: array, items: { $ref: "#/components/schemas/Offer" } }
        "503": { $ref: "#/components/responses/Problem" }

  /flights/{flight}/status:
    get:
      operationId: getFlightStatus
      summary: Today's status of a flight
      parameters:
        - { name: flight, in: path, required: true, description: "Flight number, like AU101", schema: { type: string } }
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema:
                type: object
                required: [flight, origin, destination, departs, status, delay_minutes]
                properties:
                  flight: { type: string }
                  origin: { type: string }
                  destination: { type: string }
                  departs: { type: string, description: "Scheduled local time, HH:MM" }
                  status: { type: string, enum: [on_time, delayed] }
                  delay_minutes: { type: integer }
        "404": { $ref: "#/components/responses/Problem" }

  /holds:
    post:
      operationId: createHold
      summary: Keeps seats at an offer's price for 20 minutes
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [offer_id, passengers]
              properties:
                offer_id: { type: string }
                passengers: { type: array, minItems: 1, items: { type: string, minLength: 1 } }
      responses:
        "201":
          description: The new hold
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Hold" }
        "404": { $ref: "#/components/responses/Problem" }

  /holds/{hold_id}:
    get:
      operationId: getHold
      summary: One hold
      parameters:
        - { name: hold_id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The hold
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Hold" }
        "404": { $ref: "#/components/responses/Problem" }

  /bookings:
    post:
      operationId: createBooking
      summary: Pays for a hold and issues its tickets
      parameters:
        - name: Idempotency-Key
          in: header
          description: A repeat under the same key gets the first reply
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [hold_id, total_price]
              properties:
                hold_id: { type: string }
                total_price: { type: integer, description: The price that the traveller agreed to }
      responses:
        "201":
          description: The booking
          content:
            application/json:
              schema:
                type: object
                required: [reference, hold_id, total_price]
                properties:
                  reference: { type: string }
                  hold_id: { type: string }
                  total_price: { type: integer }
        "404": { $ref: "#/components/responses/Problem" }
        "409": { $ref: "#/components/responses/Problem" }

  /fare-reports:
    post:
      operationId: startFareReport
      summary: Starts comparing every provider's fares on a route
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [origin, destination]
              properties:
                origin: { $ref: "#/components/schemas/Airport" }
                destination: { $ref: "#/components/schemas/Airport" }
      responses:
        "202":
          description: The report, still running
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FareReport" }

  /fare-reports/{report_id}:
    get:
      operationId: getFareReport
      summary: A report as far as it has got
      parameters:
        - { name: report_id, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The report
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FareReport" }
        "404": { $ref: "#/components/responses/Problem" }

components:
  securitySchemes:
    token: { type: http, scheme: bearer }

  responses:
    Problem:
      description: Why the request failed
      content:
        application/json:
          schema:
            type: object
            required: [message]
            properties:
              message: { type: string }

  schemas:
    Airport: { type: string, pattern: "^[A-Z]{3}$", description: IATA airport code }

    Offer:
      type: object
      required: [offer_id, provider, flight, departs, stops, total_price]
      properties:
        offer_id: { type: string }
        provider: { type: string }
        flight: { type: string }
        departs: { type: string, description: "Local time, HH:MM" }
        stops: { type: integer }
        total_price: { type: integer, description: For all passengers }

    Hold:
      type: object
      required: [id, status, flight, date, passengers, total_price, expires_at]
      properties:
        id: { type: string }
        status: { type: string, enum: [held, expired, booked] }
        flight: { type: string }
        date: { type: string, format: date }
        passengers: { type: array, items: { type: string } }
        total_price: { type: integer }
        expires_at: { type: string, format: date-time }

    FareReport:
      type: object
      required: [id, status, fares]
      properties:
        id: { type: string }
        status: { type: string, enum: [running, ready] }
        fares:
          type: array
          description: For one seat, from the providers compared so far
          items:
            type: object
            required: [provider, lowest, highest]
            properties:
              provider: { type: string }
              lowest: { type: integer }
              highest: { type: integer }
