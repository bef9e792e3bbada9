// Works back from the last room. need[col] is the least health on entering that room of the current row.
#include <algorithm>
#include <iostream>
#include <vector>

int main() {
  std::ios::sync_with_stdio(false);
  int rows, cols;
  std::cin >> rows >> cols;
  std::vector<std::vector<long long>> dungeon(rows, std::vector<long long>(cols));
  for (auto &row : dungeon)
    for (auto &cell : row) std::cin >> cell;

  // A need on the way may pass 64 bits, though the answer does not.
  using Need = __int128;
  const Need wall = Need(1) << 120;
  std::vector<Need> need(cols + 1, wall);
  need[cols - 1] = 1;
  for (int row = rows - 1; row >= 0; row--)
    for (int col = cols - 1; col >= 0; col--)
      need[col] = std::max<Need>(1, std::min(need[col], need[col + 1]) - dungeon[row][col]);
  std::cout << static_cast<long long>(need[0]) << '\n';
}
