class Solution:
    def calculateMinimumHP(self, dungeon: list[list[int]]) -> int:
        below = [10**9] * (len(dungeon[0]) - 1) + [1]
        for row in reversed(dungeon):
            right = 10**9
            for col in reversed(range(len(row))):
                right = below[col] = max(1, min(right, below[col]) - row[col])
        return below[0]
