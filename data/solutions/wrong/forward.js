// Keeps, for each room, the way in that has needed least so far.
var calculateMinimumHP = function (dungeon) {
  const best = [];
  dungeon.forEach((cells, row) =>
    cells.forEach((cell, col) => {
      const ways = row + col === 0 ? [{ low: 0, sum: 0 }] : [best[col], best[col - 1]].filter(Boolean);
      best[col] = ways
        .map(({ low, sum }) => ({ low: Math.min(low, sum + cell), sum: sum + cell }))
        .sort((one, other) => other.low - one.low || other.sum - one.sum)[0];
    }),
  );
  return 1 - best.at(-1).low;
};
