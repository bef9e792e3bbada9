// Recursion, with the row and column packed into one key.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  const memo = Array(rows * 200).fill(-1);
  function deficit(row, col) {
    if (row >= rows || col >= cols) return Infinity;
    if (row === rows - 1 && col === cols - 1) return Math.max(0, -dungeon[row][col]);
    const key = row * 200 + col;
    if (memo[key] >= 0) return memo[key];
    const after = Math.min(deficit(row + 1, col), deficit(row, col + 1));
    memo[key] = Math.max(0, after - dungeon[row][col]);
    return memo[key];
  }
  return deficit(0, 0) + 1;
}
