// Reads a list of files from standard input. For each it prints the `description` of its front matter if that is text,
// null if it is not, and false if Roo's parser throws.

import { readFileSync } from "node:fs";
import matter from "gray-matter";

function description(file) {
  try {
    const found = matter(file, {}).data?.description;
    return typeof found === "string" ? found : null;
  } catch {
    return false;
  }
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(description)));
