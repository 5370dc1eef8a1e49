// Reads `{"package": …, "files": […], "paths": […]}` from standard input. For each file, the text of a `.rooignore`, it
// prints one character for each path: 1 if that package's matcher blocks it, 0 if not, and ! if the matcher throws.

import { readFileSync } from "node:fs";

const { package: name, files, paths } = JSON.parse(readFileSync(0, "utf8"));
const { default: ignore } = await import(name);

function verdicts(file) {
  try {
    const matcher = ignore().add(file);
    return paths.map((path) => Number(matcher.ignores(path))).join("");
  } catch {
    return "!";
  }
}

process.stdout.write(JSON.stringify(files.map(verdicts)));
