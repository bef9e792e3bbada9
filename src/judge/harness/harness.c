// Includes solution.c as LeetCode would, and answers one dungeon after another.
#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#if __has_include(<uthash.h>)
#include <uthash.h>
#endif

// This much stands before the solution, whose macros may redefine any word.
typedef long long (*harness_solver)(int **dungeon, int rows, int cols, int *widths);

static int harness_next(FILE *dungeons) {
  int64_t number;
  if (fread(&number, sizeof number, 1, dungeons) != 1) exit(0);
  return number;
}

static int harness_serve(harness_solver solve) {
  // Declared here, since <unistd.h> would take names such as `link` from the solution.
  int dup(int);
  FILE *dungeons = fdopen(dup(0), "r");
  FILE *answers = fdopen(dup(1), "w");
  if (!freopen("/dev/null", "r", stdin) || !freopen("/dev/null", "w", stdout)) return 1;
  fputs("\n@dungeondp ready\n", answers);
  for (;;) {
    fflush(answers);
    int rows = harness_next(dungeons);
    int cols = harness_next(dungeons);
    // Each row is a block of its own, so that the sanitizer sees a step past its end. None is
    // freed, since the solution may have done so.
    int **dungeon = malloc(rows * sizeof *dungeon);
    int *widths = malloc(rows * sizeof *widths);
    for (int row = 0; row < rows; row++) {
      widths[row] = cols;
      dungeon[row] = malloc(cols * sizeof **dungeon);
      for (int col = 0; col < cols; col++) dungeon[row][col] = harness_next(dungeons);
    }
    fprintf(answers, "\n@dungeondp %lld\n", solve(dungeon, rows, cols, widths));
  }
}

#define main solution_main
#include "solution.c"
#undef main
#undef int

static long long harness_call(int **harness_dungeon, int harness_rows, int harness_cols, int *harness_widths) {
  // LeetCode used to pass one width for all the rows.
  return calculateMinimumHP(harness_dungeon, harness_rows,
                            _Generic(&calculateMinimumHP, int (*)(int **, int, int): harness_cols, default: harness_widths));
}

int main(void) { return harness_serve(harness_call); }
