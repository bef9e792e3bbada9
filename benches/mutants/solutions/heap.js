// Dijkstra from the last room. A potion lowers a need by at most 1000, so each step adds that much to the priority.
function calculateMinimumHP(dungeon) {
  const rows = dungeon.length;
  const cols = dungeon[0].length;
  const best = Array.from({ length: rows }, () => Array(cols).fill(Infinity));
  const heap = new Heap();
  function reach(row, col, after) {
    if (row < 0 || col < 0) return;
    const need = Math.max(1, after - dungeon[row][col]);
    if (need >= best[row][col]) return;
    best[row][col] = need;
    heap.push(need - (row + col) * 1000, [row, col, need]);
  }
  reach(rows - 1, cols - 1, 1);
  while (heap.size() > 0) {
    const [row, col, need] = heap.pop();
    if (need > best[row][col]) continue;
    if (row === 0 && col === 0) return need;
    reach(row - 1, col, need);
    reach(row, col - 1, need);
  }
  return best[0][0];
}
