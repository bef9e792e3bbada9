// One row of needs, and a wall that is only just high enough.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  const need = Array(cols + 1).fill(199001);
  need[cols - 1] = 1;
  for (let row = rows - 1; row >= 0; row--) {
    for (let col = cols - 1; col >= 0; col--) {
      need[col] = Math.max(1, Math.min(need[col], need[col + 1]) - dungeon[row][col]);
    }
  }
  return need[0];
}
