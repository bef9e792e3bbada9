// Loads solution.js as LeetCode would, and answers one dungeon after another.
const fs = require("fs");
const vm = require("vm");

const NAME = "calculateMinimumHP";
const REFUSED = 3;
const LACKS_LIBRARY = 69;
// The globals that LeetCode adds, and the packages that they come from.
const LIBRARIES = {
  _: "lodash",
  Queue: "@datastructures-js/queue",
  PriorityQueue: "@datastructures-js/priority-queue",
  MinPriorityQueue: "@datastructures-js/priority-queue",
  MaxPriorityQueue: "@datastructures-js/priority-queue",
};

// Each is loaded when the solution first uses it.
function offerLibraries() {
  for (const [name, library] of Object.entries(LIBRARIES)) {
    const set = (value) => Object.defineProperty(globalThis, name, { value, writable: true });
    const get = () => {
      try {
        return set(require(library)[name] ?? require(library))[name];
      } catch {
        fs.writeSync(2, `it needs ${library}, which LeetCode has: install it in a folder on NODE_PATH\n`);
        process.exit(LACKS_LIBRARY);
      }
    };
    Object.defineProperty(globalThis, name, { get, set, configurable: true });
  }
}

function refuse(message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(REFUSED);
}

// Lines keep their numbers.
function withoutExports(source) {
  const blank = (text) => text.replace(/[^\n]/g, "");
  return source.replace(/^export\s*\{[^}]*\}/gm, blank).replace(/^export (default )?(?=\w)/gm, "");
}

// Returns what calls the solution with one dungeon.
function load() {
  const source = withoutExports(fs.readFileSync("solution.js", "utf8"));
  const find = `\n;return typeof ${NAME} === "function" ? ${NAME}
    : typeof Solution === "function" ? Object.defineProperty(
      (dungeon) => new Solution().${NAME}(dungeon), "length", { value: Solution.prototype.${NAME}?.length ?? 1 })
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
  if (typeof solve !== "function") refuse(`the file defines no ${NAME}`);
  // Any function can be called with one argument, so only a file that reads its own input is refused.
  const readsInput = /process\.stdin|readFileSync\(/.test(source.replace(/\/\*[^]*?\*\/|\/\/.*/g, ""));
  if (solve.length !== 1 && readsInput) refuse(`${NAME} must take the dungeon and nothing else`);
  return solve;
}

// Only this harness reads standard input and writes standard output.
function silence() {
  process.stdout.write = () => true;
  for (const name of ["log", "info", "debug", "table", "dir", "warn", "error"]) console[name] = () => {};
  Object.defineProperty(process, "stdin", { get: () => require("stream").Readable.from([]) });
  const readFile = fs.readFileSync;
  fs.readFileSync = (file, ...rest) => {
    if (file === 0 || file === "/dev/stdin" || file === undefined) throw new Error("a solution has no standard input");
    return readFile(file, ...rest);
  };
}

function readNumbers(count) {
  const bytes = Buffer.alloc(8 * count);
  for (let filled = 0; filled < bytes.length; ) {
    const read = fs.readSync(0, bytes, filled, bytes.length - filled);
    if (read === 0) process.exit(0);
    filled += read;
  }
  const numbers = [];
  for (let at = 0; at < bytes.length; at += 8) numbers.push(Number(bytes.readBigInt64LE(at)));
  return numbers;
}

silence();
offerLibraries();
const solve = load();
fs.writeSync(1, "\n@dungeondp ready\n");
for (;;) {
  const [rows, cols] = readNumbers(2);
  const answer = solve(Array.from({ length: rows }, () => readNumbers(cols)));
  const text = typeof answer === "string" || typeof answer === "object" ? JSON.stringify(answer) : String(answer);
  fs.writeSync(1, `\n@dungeondp ${text.slice(0, 200).replace(/\s/g, " ")}\n`);
}
