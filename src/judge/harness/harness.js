// Loads solution.js as LeetCode would, and answers one dungeon after another.
const fs = require("fs");
const vm = require("vm");

const NAME = "calculateMinimumHP";

function refuse(message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(3);
}

// Returns what calls the solution with one dungeon.
function load() {
  const source = fs.readFileSync("solution.js", "utf8").replace(/^export (default )?(?=\w+ )/gm, "");
  const find = `\n;return typeof ${NAME} === "function" ? ${NAME}
    : typeof Solution === "function" ? (dungeon) => new Solution().${NAME}(dungeon)
    : module.exports.${NAME} ?? module.exports;`;
  const compile = (text) => vm.compileFunction(text + find, ["require", "module", "exports"], { filename: "solution.js" });
  let define;
  try {
    define = compile(source);
  } catch (error) {
    try {
      define = compile(`class Solution {${source}\n}`);
    } catch {
      refuse(error.stack.split("\n    at ")[0]);
    }
  }
  const module = { exports: {} };
  const solve = define(require, module, module.exports);
  return typeof solve === "function" ? solve : refuse(`the file defines no ${NAME}`);
}

const say = process.stdout.write.bind(process.stdout);
process.stdout.write = () => true;
for (const name of ["log", "info", "debug", "table", "dir", "warn", "error"]) console[name] = () => {};

const solve = load();
say("\n@dungeondp ready\n");
let rows = null;
let dungeon = [];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const numbers = line ? line.split(" ").map(Number) : [];
  if (rows === null) rows = numbers[0];
  else dungeon.push(numbers);
  if (dungeon.length < rows) return;
  const answer = solve(dungeon);
  const text = typeof answer === "string" || typeof answer === "object" ? JSON.stringify(answer) : String(answer);
  say(`\n@dungeondp ${text.slice(0, 200).replace(/\s/g, " ")}\n`);
  [rows, dungeon] = [null, []];
});
