---
customModes:
- slug: docs
  name: Docs
  roleDefinition: You write the manual.
  groups: [
    read, # Everything.
    ["edit", { fileRegex: "\\.(md|mdx)$", description: Markdown }],
  ]
  customInstructions: |+
    Be brief.

- { slug: triage, name: 'Triage', roleDefinition: You sort reports., groups: [] }
- slug: audit
  groups:
    [
      read,
      [edit, {fileRegex: ^audit/}]
    ]
  name: Audit
