impl Solution {
    pub fn calculate_minimum_hp(dungeon: Vec<Vec<i32>>) -> i32 {
        let cols = dungeon[0].len();
        let mut need = vec![i32::MAX; cols + 1];
        need[cols - 1] = 1;
        for row in dungeon.iter().rev() {
            for col in (0..cols).rev() {
                need[col] = (need[col].min(need[col + 1]) - row[col]).max(1);
            }
        }
        need[0]
    }
}
