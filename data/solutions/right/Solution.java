class Solution {
    public int calculateMinimumHP(int[][] dungeon) {
        int cols = dungeon[0].length;
        int[] need = new int[cols + 1];
        Arrays.fill(need, Integer.MAX_VALUE);
        need[cols - 1] = 1;
        for (int row = dungeon.length - 1; row >= 0; row--)
            for (int col = cols - 1; col >= 0; col--)
                need[col] = Math.max(1, Math.min(need[col], need[col + 1]) - dungeon[row][col]);
        return need[0];
    }
}
