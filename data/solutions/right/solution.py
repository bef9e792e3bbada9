class Solution:
    def calculateMinimumHP(self, dungeon: List[List[int]]) -> int:
        below = [inf] * (len(dungeon[0]) - 1) + [1]
        for row in reversed(dungeon):
            right = inf
            for col in reversed(range(len(row))):
                below[col] = right = max(1, min(below[col], right) - row[col])
        return below[0]
