class Solution:
    def calculateMinimumHP(self, dungeon: List[List[int]]) -> int:
        rows, cols = len(dungeon), len(dungeon[0])
        row = col = 0
        total = dungeon[0][0]
        lowest = min(0, total)
        while (row, col) != (rows - 1, cols - 1):
            if row == rows - 1 or (col < cols - 1 and dungeon[row][col + 1] >= dungeon[row + 1][col]):
                col += 1
            else:
                row += 1
            total += dungeon[row][col]
            lowest = min(lowest, total)
        return 1 - lowest
