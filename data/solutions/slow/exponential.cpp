// Right, but it tries every route.
class Solution {
    int need(vector<vector<int>>& dungeon, size_t row, size_t col) {
        if (row == dungeon.size() || col == dungeon[0].size()) return INT_MAX;
        int next = min(need(dungeon, row + 1, col), need(dungeon, row, col + 1));
        return max(1, (next == INT_MAX ? 1 : next) - dungeon[row][col]);
    }

public:
    int calculateMinimumHP(vector<vector<int>>& dungeon) { return need(dungeon, 0, 0); }
};
