// A table with a wall of Infinity below and to the right.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  const need = Array.from({ length: rows + 1 }, () => Array(cols + 1).fill(Infinity));
  need[rows][cols - 1] = 1;
  need[rows - 1][cols] = 1;
  for (let row = rows - 1; row >= 0; row--) {
    for (let col = cols - 1; col >= 0; col--) {
      const before = Math.min(need[row + 1][col], need[row][col + 1]) - dungeon[row][col];
      need[row][col] = before <= 0 ? 1 : before;
    }
  }
  return need[0][0];
}
