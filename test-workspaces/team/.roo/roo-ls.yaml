# Settings of roo-ls. Every key is optional; `roo-ls schema` describes them all.

# The most tokens that one mode's instructions should have.
token-budget: 20000

# Change a lint's level to error, warning, info or off. `roo-ls rule` lists the lints.
# lints:
#   missing-when-to-use: error

# Modes that are defined outside this repository, such as global ones.
# known-modes: [my-global-mode]
