# A small fake whose tools answer in plain text, as most real ones do.
name: notebook
synthetic: find_notes
tools:
  - name: find_notes
    description: Find the notes that hold some words.
    annotations: { readOnlyHint: true }
    inputSchema:
      type: object
      properties:
        words: { type: string, maxLength: 200 }
      required: [words]
    # The probe puts a fresh value here for each of two parallel calls, and each must get its own back.
    arguments: { words: "{{nonce}}" }
    echoes: true
    traffic: 50

  - name: save_note
    description: Save a note.
    annotations: { readOnlyHint: false, destructiveHint: false }
    inputSchema:
      type: object
      properties:
        text: { type: string, maxLength: 2000 }
      required: [text]
    arguments: { text: Call back on Monday. }
    returns: Saved.
    read_back: true
    traffic: 50
