// The least health that survives a forward pass. The search and the health have caps that are just high enough.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  function survives(start) {
    const best = Array(cols).fill(0);
    best[0] = start;
    for (let row = 0; row < rows; row++) {
      for (let col = 0; col < cols; col++) {
        const before = col > 0 ? Math.max(best[col], best[col - 1]) : best[col];
        const after = before + dungeon[row][col];
        best[col] = before > 0 && after > 0 ? Math.min(after, 398001) : 0;
      }
    }
    return best[cols - 1] > 0;
  }
  let low = 1;
  let high = 399001;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (survives(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}
