// A table of debts, whose last row and column are filled first.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  const debt = Array.from({ length: rows }, () => Array(cols).fill(0));
  debt[rows - 1][cols - 1] = Math.min(0, dungeon[rows - 1][cols - 1]);
  for (let row = rows - 2; row >= 0; row--) {
    debt[row][cols - 1] = Math.min(0, debt[row + 1][cols - 1] + dungeon[row][cols - 1]);
  }
  for (let col = cols - 2; col >= 0; col--) {
    debt[rows - 1][col] = Math.min(0, debt[rows - 1][col + 1] + dungeon[rows - 1][col]);
  }
  for (let row = rows - 2; row >= 0; row--) {
    for (let col = cols - 2; col >= 0; col--) {
      const down = Math.min(0, debt[row + 1][col] + dungeon[row][col]);
      const right = Math.min(0, debt[row][col + 1] + dungeon[row][col]);
      debt[row][col] = Math.max(down, right);
    }
  }
  return 1 - debt[0][0];
}
