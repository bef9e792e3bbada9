// Includes solution.cpp as LeetCode would, and answers one dungeon after another.
#include <unistd.h>

#if __has_include(<bits/stdc++.h>)
#include <bits/stdc++.h>
#else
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
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <sstream>
#include <stack>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>
#if __has_include(<ranges>)
#include <bit>
#include <ranges>
#include <span>
#endif
#endif

// It stands before the solution, whose macros may redefine any word.
namespace harness {
using Dungeon = std::vector<std::vector<int>>;
FILE *dungeons = fdopen(dup(0), "r");
FILE *answers = fdopen(dup(1), "w");
const bool is_silenced = freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stdout);

int next() {
  int64_t number;
  if (fread(&number, sizeof number, 1, dungeons) != 1) exit(0);
  return number;
}

template <class Solve> int serve(Solve solve) {
  std::cout.setstate(std::ios::failbit);
  std::string line = "ready";
  for (;;) {
    fprintf(answers, "\n@dungeondp %s\n", line.c_str());
    fflush(answers);
    const int rows = next();
    const int cols = next();
    Dungeon dungeon(rows, std::vector<int>(cols));
    for (auto &row : dungeon)
      for (int &cell : row) cell = next();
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
