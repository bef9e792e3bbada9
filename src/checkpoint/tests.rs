use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::*;
use crate::grid::cells::{Cells, Width};
use crate::grid::{Grid, Shape};
use crate::solve::reference;
use crate::testing::{Dice, tiled};

/// A grid whose first rows cannot be read, which ends a run as a kill would.
struct Failing<'a> {
    grid: &'a Grid,
    unreadable_rows: usize,
    lowest_loaded: AtomicUsize,
}

impl Source for Failing<'_> {
    fn shape(&self) -> Shape {
        self.grid.shape
    }

    fn width(&self) -> Width {
        self.grid.view().width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        if rect.rows.start < self.unreadable_rows {
            return Err(Error::io("killed"));
        }
        self.lowest_loaded.fetch_max(rect.rows.end, Relaxed);
        self.grid.view().load(rect, out)
    }
}

fn open(path: &Path, run: &str) -> Result<Checkpoint> {
    Checkpoint::open(path, Duration::ZERO, run.to_owned())
}

#[test]
fn a_run_that_is_cut_short_goes_on_to_the_same_answer() {
    let engine = tiled(&Engine::new(), 4, 40);
    let mut huge_needs = Dice(2).grid(53, 70, -9, 3).to_rows();
    huge_needs[52][68..].fill(i64::MIN);
    huge_needs[0][..2].fill(i64::MAX);
    huge_needs[51][69] = i64::MIN;
    let grids = [
        Dice(1).grid(53, 70, -1000, 300),
        Grid::from_rows(huge_needs).unwrap(),
    ];
    for grid in &grids {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run.ckpt");
        let attempt = |unreadable_rows| {
            let source = Failing {
                grid,
                unreadable_rows,
                lowest_loaded: AtomicUsize::new(0),
            };
            let finished = open(&path, "a run").unwrap().solve(&engine, &source);
            let answer = finished.ok().map(|finished| finished.min_health.into());
            (answer, source.lowest_loaded.into_inner())
        };
        let expected = Some(reference::min_health(grid));
        // Stripes of eight rows start at 45, 37, 29, 21, 13 and 5.
        assert_eq!(attempt(30), (None, 53));
        assert_eq!(attempt(10), (None, 37));
        assert_eq!(attempt(0), (expected, 13));
        assert_eq!(attempt(53), (expected, 0));
    }
}

/// This is what users have stored, so it must never change.
fn format_1() -> Vec<u8> {
    let mut bytes = b"dungeondp checkpoint 1\n".to_vec();
    bytes.extend(br#"{"run":"classic","rows":3,"rows_left":1,"seconds":2.5}"#);
    bytes.push(b'\n');
    for need in [6, 11, 5] {
        bytes.push(need);
        bytes.extend([0; 15]);
    }
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

#[test]
fn format_1_opens_only_whole_and_only_for_its_own_run() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.ckpt");
    let bytes = format_1();
    std::fs::write(&path, &bytes).unwrap();
    let refusal = open(&path, "another").err().unwrap().to_string();
    assert!(refusal.contains("another run"), "{refusal}");

    // Only the first row is still read.
    let grid = Grid::from_rows([[-2, -3, 3], [0, 0, 0], [0, 0, 0]]).unwrap();
    let checkpoint = open(&path, "classic").unwrap();
    let finished = checkpoint.solve(&Engine::new(), &grid.view()).unwrap();
    assert_eq!(finished.min_health, 7);
    assert!(finished.seconds >= 2.5);

    assert_eq!(Saved::parse(&bytes).unwrap().to_bytes().unwrap(), bytes);
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1;
        assert!(Saved::parse(&flipped).is_err(), "byte {at}");
        assert!(Saved::parse(&bytes[..at]).is_err(), "{at} bytes");
    }
}
