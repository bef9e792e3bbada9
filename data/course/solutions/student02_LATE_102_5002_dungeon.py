class Solution:
    def calculateMinimumHP(self, dungeon: list[list[int]]) -> int:
        return max(1, 1 - min(min(row) for row in dungeon))
