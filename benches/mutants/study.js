// How strong is the built-in set? node benches/mutants/study.js DUNGEONDP [SOLUTION...]
//
// Each mutant of each right solution meets the set. One that survives meets a far larger search, and if that shows it
// to be wrong, the set has missed it, and the study fails.
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const Heap = require("./heap");
const mutants = require("./mutate");

// It stands for the time limit, and is the same on every machine.
const MAX_STEPS = 5_000_000;
// So that an endless loop on a tiny dungeon is soon over.
const MAX_STEPS_A_ROOM = 20_000;
const [dungeondp, ...chosen] = process.argv.slice(2);

function records(args, input) {
  const output = execFileSync(dungeondp, [...args.split(" "), "-q"], { input, maxBuffer: 1 << 30, encoding: "utf8" });
  return output.trimEnd().split("\n").map(JSON.parse);
}

function* everyGrid(rows, cols, values) {
  for (let number = 0; number < values.length ** (rows * cols); number++) {
    const cell = (room) => values[Math.floor(number / values.length ** room) % values.length];
    yield Array.from({ length: rows }, (_, row) => Array.from({ length: cols }, (_, col) => cell(row * cols + col)));
  }
}

// Every grid of up to six rooms with cells from -2 to 2, and of eight or nine rooms with -2, 0 and 1.
function exhaustive() {
  const grids = [];
  for (let rows = 1; rows <= 6; rows++) {
    for (let cols = 1; rows * cols <= 6; cols++) grids.push(...everyGrid(rows, cols, [-2, -1, 0, 1, 2]));
  }
  for (const [rows, cols] of [[2, 4], [4, 2], [3, 3]]) grids.push(...everyGrid(rows, cols, [-2, 0, 1]));
  return records("solve --keep", grids.map((grid) => JSON.stringify(grid)).join("\n"));
}

function random() {
  const counts = { "1-8x1-8": 5000, "9-40x9-40": 150, "1-3x150-200": 30, "150-200x1-3": 30, "100-200x100-200": 10, "200x200": 5 };
  const kinds = [
    "--family balanced",
    "--family harsh",
    "--family planted",
    ...[[-1000, 1000], [-9, 3], [-1, 0], [-1, 1], [0, 1000], [-1000, -999], [-1000, -500]].map(
      ([min, max]) => `--family uniform --min ${min} --max ${max}`,
    ),
  ];
  const options = Object.entries(counts).flatMap(([size, count]) => kinds.map((kind) => `--size ${size} -n ${count} ${kind}`));
  return options.flatMap((option, seed) => records(`generate ${option} --seed ${1000 + seed}`));
}

// Returns what tells whether the program fails on a dungeon; null if it does not compile.
function compile(source) {
  const counting = source.replace(/^ *(for|while|function) .*\{$/gm, "$& if (--steps < 0) throw 'too slow';");
  const body = `"use strict"; let steps; ${counting}\nreturn (grid, limit) => { steps = limit; return calculateMinimumHP(grid); };`;
  let solve;
  try {
    solve = new Function("Heap", body)(Heap);
  } catch {
    return null;
  }
  return ({ grid, rows, cols, min_health }) => {
    try {
      return solve(grid, Math.min(MAX_STEPS, MAX_STEPS_A_ROOM * rows * cols)) !== min_health;
    } catch {
      return true;
    }
  };
}

function study(name, suite, search) {
  const source = fs.readFileSync(path.join(__dirname, "solutions", name), "utf8");
  const original = compile(source);
  if (suite.some(original) || search.some(original)) throw new Error(`${name} itself is wrong`);

  const counts = { mutants: 0, killed: 0, killedByLarge: 0, harmless: 0, missed: 0 };
  for (const mutant of mutants(source)) {
    const failsOn = compile(mutant.source);
    if (!failsOn) continue;
    counts.mutants++;
    const killer = suite.find(failsOn);
    if (killer) {
      counts.killed++;
      if (Math.min(killer.rows, killer.cols) > 1 && killer.rows * killer.cols >= 400) counts.killedByLarge++;
      continue;
    }
    const witness = search.find(failsOn);
    if (!witness) {
      counts.harmless++;
      continue;
    }
    counts.missed++;
    const dungeon = JSON.stringify(witness.grid).slice(0, 100);
    console.error(`missed: ${name}:${mutant.line}: ${mutant.change}\n  it fails on ${witness.rows}x${witness.cols} ${dungeon}`);
  }
  return counts;
}

const suite = records("generate --suite");
const search = [...exhaustive(), ...random()];
const rooms = (set) => set.reduce((sum, { rows, cols }) => sum + rows * cols, 0);
console.log(`The set has ${suite.length} dungeons with ${rooms(suite)} rooms, the search ${search.length} with ${rooms(search)}.\n`);
console.log("| Solution | Mutants | Killed | Of these, only by a large dungeon | Right on the search too | Missed |");
console.log("|---|---|---|---|---|---|");
for (const name of chosen.length > 0 ? chosen : fs.readdirSync(path.join(__dirname, "solutions"))) {
  const counts = study(name, suite, search);
  console.log(`| ${[name, ...Object.values(counts)].join(" | ")} |`);
  if (counts.missed > 0) process.exitCode = 1;
}
