# Settings of roo-ls. Every key is optional; `roo-ls schema` describes them all.

# The program whose verdicts and previews are given: zoo for Zoo Code, or roo for Roo Code.
target: zoo

# The most tokens that this workspace's files should put into one mode's prompt.
token-budget: 20000

# Change a lint's level to error, warning, info or off. `roo-ls rule` lists the lints.
# lints:
#   missing-when-to-use: error

# Modes that are defined outside this repository, such as global ones.
# known-modes: [my-global-mode]

# What must always hold. A check fails if it does not.
# require:
#   ask: { groups: [read, mcp] }
#   "*": { gets: [.roo/rules/01-project.md] }

# The command that has to pass before a task counts as done, and the budget of one run in dollars.
# agent:
#   verify: npm test
#   max-cost: 20
