//! The kernel, the decoder and the pipeline, each measured apart. Every run's answer is checked.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use dungeondp::unstable::bench;
use dungeondp::{
    Engine, Family, Format, Grid, Kernel, Reader, Recipe, SolveOptions, Writer, reference,
};

fn main() {
    divan::main();
}

/// They lose health, so that every room counts.
fn grids(rows: usize, cols: usize, count: u64) -> Vec<Grid> {
    let mut recipe = Recipe::new(1);
    (recipe.rows, recipe.cols, recipe.family) = (rows..=rows, cols..=cols, Family::Harsh);
    Engine::new()
        .generate(&recipe, 0..count)
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

/// Cells a second, on one thread.
#[divan::bench(args = Kernel::available())]
fn kernel(bencher: Bencher, kernel: Kernel) {
    let (grid, engine) = (
        grids(1500, 2100, 1).remove(0),
        Engine::new().with_threads(1).with_kernel(kernel),
    );
    let answer = reference::min_health(&grid) as i64;
    bencher
        .counter(ItemsCount::new(grid.rows() * grid.cols()))
        .bench_local(|| assert_eq!(engine.min_health(black_box(&grid)), Ok(answer)));
}

/// Bytes of JSON a second, on one thread.
#[divan::bench(args = Kernel::available())]
fn decoder(bencher: Bencher, kernel: Kernel) {
    let grid = grids(100, 100, 1).remove(0);
    let text = grid.to_string();
    assert_eq!(bench::decode(text.as_bytes(), kernel).as_ref(), Ok(&grid));
    let last = |grid: &Grid| grid.get(99, 99);
    bencher.counter(BytesCount::of_str(&text)).bench_local(|| {
        assert_eq!(
            last(&bench::decode(black_box(text.as_bytes()), kernel).unwrap()),
            last(&grid)
        )
    });
}

/// Small dungeons a second from a file to their results, by the number of threads.
#[divan::bench(args = [1, 2], sample_count = 20)]
fn pipeline(bencher: Bencher, threads: usize) {
    let (grids, engine, file) = (
        grids(7, 8, 200_000),
        Engine::new().with_threads(threads),
        tempfile::NamedTempFile::new().unwrap(),
    );
    let each = |line: fn(usize, &Grid) -> String| {
        grids
            .iter()
            .enumerate()
            .map(|(id, grid)| line(id, grid))
            .collect::<String>()
    };
    std::fs::write(
        &file,
        each(|id, grid| format!("{{\"id\":{id},\"grid\":{grid}}}\n")),
    )
    .unwrap();
    let results = each(|id, grid| {
        format!(
            "{{\"id\":{id},\"rows\":7,\"cols\":8,\"min_health\":{}}}\n",
            reference::min_health(grid)
        )
    });
    bencher
        .counter(ItemsCount::new(grids.len()))
        .bench_local(|| {
            let (mut written, writer) = std::io::pipe().unwrap();
            let drain = std::thread::spawn(move || std::io::read_to_string(&mut written).unwrap());
            let writer = Writer::new(writer, Format::Jsonl).unwrap();
            let run = engine.run(Reader::open(file.path()).unwrap());
            run.solve(SolveOptions::default(), writer).unwrap();
            assert!(drain.join().unwrap() == results);
        });
}
