//! What a Rust programmer writes in half an hour: read the whole file, parse with serde or `str::parse` on all cores,
//! and solve with one rolling row. It trusts its input.

use std::io::Write;

use rayon::prelude::*;
use serde::Deserialize;

#[derive(Deserialize)]
struct Record {
    id: String,
    grid: Vec<Vec<i32>>,
}

fn solved(id: &str, grid: &[Vec<i32>]) -> String {
    let cols = grid[0].len();
    let mut below = vec![i64::MAX / 2; cols];
    below[cols - 1] = 1;
    for row in grid.iter().rev() {
        let mut right = i64::MAX / 2;
        for (need, &cell) in below.iter_mut().zip(row).rev() {
            right = (right.min(*need) - i64::from(cell)).max(1);
            *need = right;
        }
    }
    format!(
        "{{\"id\":\"{id}\",\"rows\":{},\"cols\":{cols},\"min_health\":{}}}\n",
        grid.len(),
        below[0]
    )
}

fn of_npy(bytes: &[u8]) -> Vec<Vec<i32>> {
    let header = String::from_utf8_lossy(&bytes[..128]);
    let cols: usize = header
        .split(['(', ')'])
        .nth(1)
        .unwrap()
        .split(", ")
        .nth(1)
        .unwrap()
        .parse()
        .unwrap();
    let row = |row: &[u8]| {
        row.as_chunks()
            .0
            .iter()
            .map(|&cell| i16::from_le_bytes(cell).into())
            .collect()
    };
    bytes[128..].par_chunks(2 * cols).map(row).collect()
}

fn main() {
    let bytes = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    let lines = || std::str::from_utf8(&bytes).unwrap().par_lines();
    let results: String = match bytes[0] {
        b'{' => lines()
            .map(|line| serde_json::from_str::<Record>(line).unwrap())
            .map(|record| solved(&record.id, &record.grid))
            .collect(),
        b'i' => {
            let records = lines().filter_map(|line| line.split_once(",\""));
            records
                .map(|(id, grid)| {
                    solved(
                        id,
                        &serde_json::from_str::<Vec<_>>(grid.trim_end_matches('"')).unwrap(),
                    )
                })
                .collect()
        }
        0x93 => solved("1", &of_npy(&bytes)),
        _ => solved(
            "1",
            &lines()
                .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
                .collect::<Vec<_>>(),
        ),
    };
    std::io::stdout().write_all(results.as_bytes()).unwrap();
}
