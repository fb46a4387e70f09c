# The tools, prompts and resources that the official conformance scenarios ask for by name.
name: conformance
tools:
  - { name: test_simple_text, description: Gives text., returns: Some text. }
  - name: test_error_handling
    description: Always fails.
    result: { isError: true, content: [{ type: text, text: It failed. }] }
  - name: test_image_content
    description: Gives an image.
    result: { content: [&image { type: image, mimeType: image/png, data: iVBORw0KGgo= }] }
  - name: test_audio_content
    description: Gives a sound.
    result: { content: [{ type: audio, mimeType: audio/wav, data: UklGRg== }] }
  - name: test_embedded_resource
    description: Gives a resource.
    result:
      { content: [&note { type: resource, resource: { uri: "test://note", mimeType: text/plain, text: A note. } }] }
  - name: test_multiple_content_types
    description: Gives one of each.
    result: { content: [{ type: text, text: One of each. }, *image, *note] }
  - { name: test_missing_capability, description: Is only for clients that can sample., needs: [sampling] }
  - { name: test_streaming_elicitation, description: Asks the client nothing. }
  - { name: test_logging_tool, description: Logs nothing. }
  - { name: test_trigger_tool_change, description: Sends a change signal., signals: true }
  - name: by_region
    description: Repeats an argument in a header.
    inputSchema:
      type: object
      properties: { region: { type: string, x-mcp-header: Region } }
  - name: json_schema_2020_12_tool
    description: Uses the keywords of JSON Schema 2020-12.
    arguments: { email: a@example.com }
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      $defs:
        address: { $anchor: addressDef, type: object, properties: { street: { type: string }, city: { type: string } } }
      properties:
        address: { $ref: "#/$defs/address" }
        contactMethod: { type: string, enum: [phone, email] }
        phone: { type: string }
        email: { type: string }
      allOf: [{ anyOf: [{ required: [phone] }, { required: [email] }] }]
      if: { properties: { contactMethod: { const: phone } }, required: [contactMethod] }
      then: { required: [phone] }
      else: { required: [email] }
      additionalProperties: false
prompts:
  - { name: test_simple_prompt, description: Has no arguments., returns: Say hello. }
  - name: test_prompt_with_arguments
    description: Has two arguments.
    arguments: [{ name: arg1, required: true }, { name: arg2, required: true }]
    returns: "arg1='{arg1}', arg2='{arg2}'"
  - name: test_prompt_with_embedded_resource
    description: Holds a resource.
    arguments: [{ name: resourceUri, required: true }]
    returns: [{ type: resource, resource: { uri: "{resourceUri}", mimeType: text/plain, text: A note. } }]
  - {
      name: test_prompt_with_image,
      description: Holds an image.,
      returns: [*image, { type: text, text: Describe it. }],
    }
resources:
  - { uri: "test://static-text", description: Text., mimeType: text/plain, text: Some text. }
  - { uri: "test://static-binary", description: Bytes., mimeType: image/png, blob: iVBORw0KGgo= }
templates:
  - { uriTemplate: "test://template/{id}/data", mimeType: application/json, text: '{"id":"{id}"}' }
