class Solution {
public:
    int calculateMinimumHP(vector<vector<int>>& dungeon) {
        const int cols = dungeon[0].size();
        vector<int> need(cols + 1, INT_MAX);
        need[cols - 1] = 1;
        for (auto row = dungeon.rbegin(); row != dungeon.rend(); ++row)
            for (int col = cols - 1; col >= 0; --col)
                need[col] = max(1, min(need[col], need[col + 1]) - (*row)[col]);
        return need[0];
    }
};
