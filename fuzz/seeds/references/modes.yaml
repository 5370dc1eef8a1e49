customModes:
  - slug: qa-bot
    name: QA
    roleDefinition: "See [a](src/a.py)\nand \"qa-bot\" mode."
    whenToUse: 'It''s docs/b.md'
    customInstructions: |
      Use the `code` mode for src/a.py.
    groups: [read]
