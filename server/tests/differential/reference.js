// Reads a JSON list of texts from standard input, and prints what Roo's parsers make of each: `{"value": …}` if the
// text is accepted, `{"error": …}` if not.

import { readFileSync } from "node:fs";
import { parse } from "yaml";

const CLEANING = [
  [/^\uFEFF|[\u200B-\u200D]/g, ""],
  [/\u00A0/g, " "],
  [/[\u2010-\u2015\u2212]/g, "-"],
  [/[\u2018\u2019]/g, "'"],
  [/[\u201C\u201D]/g, '"'],
];

/**
 * Evens out the two intended differences: Rust's strings cannot hold half of a surrogate pair, and roo-ls does not
 * spell out a key that is itself a list or a mapping.
 */
function comparable(_key, value) {
  if (typeof value === "string") return value.toWellFormed();
  if (value?.constructor !== Object) return value;
  const name = (key) => (/^\[.*\]$/s.test(key) ? "[…]" : /^\{.*\}$/s.test(key) ? "{…}" : key.toWellFormed());
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [name(key), inner]));
}

function outcome(read) {
  try {
    return { value: JSON.parse(JSON.stringify(read() ?? null, comparable)) };
  } catch (error) {
    return { error: error.code ?? error.name };
  }
}

function outcomes(text) {
  const cleaned = CLEANING.reduce((done, [pattern, replacement]) => done.replace(pattern, replacement), text);
  return { yaml: outcome(() => parse(cleaned, { logLevel: "error" })), json: outcome(() => JSON.parse(text)) };
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(outcomes)));
