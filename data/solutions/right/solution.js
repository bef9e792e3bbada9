var calculateMinimumHP = function (dungeon) {
  const need = Array(dungeon[0].length + 1).fill(Infinity);
  need[need.length - 2] = 1;
  for (const row of dungeon.reverse())
    for (let col = row.length - 1; col >= 0; col--)
      need[col] = Math.max(1, Math.min(need[col], need[col + 1]) - row[col]);
  return need[0];
};
