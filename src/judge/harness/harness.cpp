// Includes solution.cpp as LeetCode would, and answers one dungeon after another.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <queue>
#include <set>
#include <sstream>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

// It stands before the solution, whose macros may redefine any word.
namespace harness {
using Dungeon = std::vector<std::vector<int>>;
FILE *dungeons = fdopen(dup(0), "r"), *answers = fdopen(dup(1), "w");
const bool is_silenced = freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout);

template <class Solve> int serve(Solve solve) {
  std::cout.setstate(std::ios::failbit);
  std::string line = "ready";
  for (size_t rows, cols;;) {
    fprintf(answers, "\n@dungeondp %s\n", line.c_str());
    fflush(answers);
    if (fscanf(dungeons, "%zu %zu", &rows, &cols) != 2) return 0;
    Dungeon dungeon(rows, std::vector<int>(cols));
    for (auto &row : dungeon)
      for (int &cell : row)
        if (fscanf(dungeons, "%d", &cell) != 1) return 1;
    line = std::to_string(solve(dungeon));
  }
}
}  // namespace harness

using namespace std;
class Solution;
#define main solution_main
#include "solution.cpp"
#undef main
#undef int

// A method of `Solution` if there is one, else a plain function.
template <class Owner> auto harness_call(harness::Dungeon &dungeon, bool) -> decltype(Owner().calculateMinimumHP(dungeon)) {
  return std::make_unique<Owner>()->calculateMinimumHP(dungeon);
}
template <class, class Dungeon> auto harness_call(Dungeon &dungeon, ...) { return calculateMinimumHP(dungeon); }

int main() {
  return harness::serve([](harness::Dungeon &dungeon) { return harness_call<Solution>(dungeon, true); });
}
