shared:
  role: &role You keep the build green.
  groups: &groups
    - read
    - command
  limits: &limits { retries: 3, ratio: 0.5, mask: 0x1F, strict: true, owner: ~ }
customModes:
  - &first
    slug: build
    name: !!str 2024
    roleDefinition: *role
    groups: *groups
  - <<: *first
    slug: nightly
    whenToUse:
    limits: [*limits, 1e3]
    description: >2
        Indented,
      and not.
