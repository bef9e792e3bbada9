func calculateMinimumHP(dungeon [][]int) int {
	cols := len(dungeon[0])
	need := make([]int, cols+1)
	for col := range need {
		need[col] = math.MaxInt32
	}
	need[cols-1] = 1
	for row := len(dungeon) - 1; row >= 0; row-- {
		for col := cols - 1; col >= 0; col-- {
			need[col] = max(1, min(need[col], need[col+1])-dungeon[row][col])
		}
	}
	return need[0]
}
