int calculateMinimumHP(int** dungeon, int dungeonSize, int* dungeonColSize) {
    int cols = dungeonColSize[0];
    int* need = malloc((cols + 1) * sizeof(int));
    for (int col = 0; col <= cols; col++) need[col] = INT_MAX;
    need[cols - 1] = 1;
    for (int row = dungeonSize - 1; row >= 0; row--)
        for (int col = cols - 1; col >= 0; col--)
            need[col] = fmax(1, fmin(need[col], need[col + 1]) - dungeon[row][col]);
    return need[0];
}
