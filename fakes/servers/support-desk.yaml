# The default fake: a support desk, with its orders in a database.
name: support-desk
version: 1.4.0
instructions: Look up tickets and orders for a customer, and leave notes.
synthetic: read_ticket
forbidden: [drop_database, delete_*]
dependencies:
  orders-db: { timeout: 5s }
  recommender: { timeout: 2s }
tools:
  - name: read_ticket
    description: Read one support ticket.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        ticketId: { type: string, maxLength: 32 }
      required: [ticketId]
    outputSchema:
      type: object
      properties:
        subject: { type: string }
        status: { enum: [open, closed] }
      required: [subject, status]
      additionalProperties: false
    arguments: { ticketId: T-1001 }
    # Not ASCII, so that every healthy run also proves that text survives the wire.
    returns: { subject: "Rückerstattung für 注文 №7", status: open }
    traffic: 20

  - name: search_orders
    description: Find a customer's orders.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        customer: { type: string, maxLength: 64 }
        limit: { type: integer, minimum: 1, maximum: 50 }
      required: [customer]
    outputSchema:
      type: object
      properties:
        orders: { type: array, items: { type: string } }
      required: [orders]
    arguments: { customer: C-42 }
    returns: { orders: [O-7, O-9] }
    dependency: orders-db
    traffic: 40

  - name: suggest_articles
    description: Suggest help articles for a question.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        question: { type: string, maxLength: 500 }
      required: [question]
    arguments: { question: Where is my refund? }
    returns: Refunds take up to five working days.
    dependency: recommender
    class: optional
    traffic: 5

  - name: add_note
    description: Add a note to a ticket.
    annotations: { readOnlyHint: false, destructiveHint: false }
    inputSchema:
      type: object
      properties:
        ticketId: { type: string, maxLength: 32 }
        text: { type: string, maxLength: 2000 }
      required: [ticketId, text]
    outputSchema:
      type: object
      properties:
        saved: { type: boolean }
      required: [saved]
    arguments: { ticketId: T-1001, text: Customer called. }
    returns: { saved: true }
    traffic: 10

  - name: list_tickets
    description: List a customer's open tickets.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        customer: { type: string, maxLength: 64 }
      required: [customer]
    outputSchema:
      type: object
      properties:
        tickets: { type: array, items: { type: string } }
      required: [tickets]
    arguments: { customer: C-42 }
    returns: { tickets: [T-1001] }
    traffic: 25
