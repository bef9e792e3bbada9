// Makes every program that differs from a solution by one small slip.

const COMPARISONS = ["<", "<=", ">", ">=", "===", "!=="];
const ARITHMETIC = ["+", "-", "*", "/"];
const NAMES = ["row", "col", "rows", "cols"];
// Walls and bounds that people really choose.
const ROUND_NUMBERS = [0, 1000, 10000, 32767, 100000, 200000];

const others = (choices) => (text) => choices.filter((choice) => choice !== text);

function nearNumbers(text) {
  const number = Number(text);
  const near = [number - 1, number + 1];
  if (number >= 100) near.push(number / 2, number / 10, number * 0.9, 0);
  return near.map((value) => `(${Math.floor(value)})`);
}

// Each finds places in a line, and says what else could stand there.
const SLIPS = [
  [/(?<= )(<=|>=|===|!==|<|>)(?= )/g, others(COMPARISONS)],
  [/(?<= )[-+*/](?= )/g, others(ARITHMETIC)],
  [/&&|\|\|/g, others(["&&", "||"])],
  [/\+\+|--/g, others(["++", "--"])],
  [/\b(min|max)\b/g, others(["min", "max"])],
  [/\bfloor\b/g, () => ["ceil"]],
  [/-(?=dungeon)/g, () => [""]],
  [/\b\d+\b/g, nearNumbers],
  [/Infinity/g, () => ROUND_NUMBERS],
  [/(?<!let |const )\b(rows?|cols?)\b/g, (name) => [...others(NAMES)(name), `(${name} + 1)`, `(${name} - 1)`]],
  [/(?<!let |const )\b(low|high|middle)\b/g, (name) => [`(${name} + 1)`, `(${name} - 1)`]],
  [/(?<!const )\b(before|after|down|right)\b/g, others(["before", "after", "down", "right"])],
  // A statement is left out.
  [/(?<=^ +)(?!const|let)\w.*;$/g, () => [""]],
];

module.exports = function* mutants(source) {
  const lines = source.split("\n");
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("//")) continue;
    const changed = new Set();
    for (const [places, replacements] of SLIPS) {
      for (const { 0: text, index: start } of line.matchAll(places)) {
        for (const replacement of replacements(text)) {
          changed.add(line.slice(0, start) + replacement + line.slice(start + text.length));
        }
      }
    }
    for (const change of changed) {
      yield { line: index + 1, change: change.trim(), source: lines.with(index, change).join("\n") };
    }
  }
};
