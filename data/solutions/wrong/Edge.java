// Reads past the edge of the grid when there is only one column.
class Solution {
    public int calculateMinimumHP(int[][] dungeon) {
        int last = dungeon[0].length - 1;
        int[] need = new int[last + 1];
        Arrays.fill(need, Integer.MAX_VALUE);
        need[last] = 1;
        for (int row = dungeon.length - 1; row >= 0; row--) {
            need[last] = Math.max(1, need[last] - dungeon[row][last]);
            int col = last - 1;
            do {
                need[col] = Math.max(1, Math.min(need[col], need[col + 1]) - dungeon[row][col]);
            } while (--col >= 0);
        }
        return need[0];
    }
}
