//! Holds the scanner of every kernel equal to a plain parser of the same grammar.

use super::words::BATCH;
use super::*;
use crate::testing::Dice;

const SPELLINGS: [Spelling; 7] = [
    Spelling::Nested(b'['),
    Spelling::Nested(b'{'),
    Spelling::Lines(b','),
    Spelling::Lines(b';'),
    Spelling::Lines(b'|'),
    Spelling::Lines(b'\t'),
    Spelling::Lines(b' '),
];

impl CellSink for Vec<i64> {
    fn len(&self) -> usize {
        self.len()
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    fn push(&mut self, value: i64) {
        self.push(value);
    }

    fn append_in_place(&mut self, count: usize, slack: usize, fill: impl FnOnce(&mut [i16])) {
        let mut cells = vec![0; count + slack];
        fill(&mut cells);
        self.extend(cells[..count].iter().map(|&cell| i64::from(cell)));
    }

    fn append(&mut self, values: &[i32], range: std::ops::RangeInclusive<i32>) {
        assert!(values.iter().all(|value| range.contains(value)));
        self.extend(values.iter().map(|&value| i64::from(value)));
    }

    fn overwrite(&mut self, first: usize, values: &[(usize, i64)]) {
        for &(index, value) in values {
            self[first + index] = value;
        }
    }
}

/// The grammar, a byte at a time.
struct PlainParser<'a> {
    spelling: Spelling,
    text: &'a [u8],
    at: usize,
}

impl PlainParser<'_> {
    fn eat(&mut self, wanted: u8) -> bool {
        let is_there = self.text.get(self.at) == Some(&wanted);
        if is_there {
            self.at += 1;
        }
        is_there
    }

    fn eat_delimiter(&mut self, delimiter: u8) -> bool {
        let is_there = self.eat(delimiter);
        if is_there && delimiter != b' ' {
            self.eat(b' ');
        }
        is_there
    }

    fn number(&mut self) -> Option<i64> {
        let start = self.at;
        self.eat(b'-');
        if !self.eat(b'0') {
            self.at = crate::text::lines::skip(self.text, self.at, |byte| byte.is_ascii_digit());
        }
        str::from_utf8(&self.text[start..self.at])
            .ok()?
            .parse()
            .ok()
    }

    /// Stops at the row's closing bracket or line end.
    fn row(&mut self) -> Option<Vec<i64>> {
        let spelling = self.spelling;
        let delimiter = match spelling {
            Spelling::Nested(opener) if self.eat(opener) => b',',
            Spelling::Nested(_) => return None,
            Spelling::Lines(delimiter) => delimiter,
        };
        let mut row = vec![self.number()?];
        while self.eat_delimiter(delimiter) {
            row.push(self.number()?);
        }
        let next = self.text.get(self.at);
        let is_closed = match self.spelling {
            Spelling::Nested(opener) => next == Some(&(opener + 2)),
            Spelling::Lines(_) => matches!(next, None | Some(b'\r' | b'\n')),
        };
        is_closed.then_some(row)
    }

    fn go_to_next_row(&mut self) -> bool {
        match self.spelling {
            Spelling::Nested(opener) => self.eat(opener + 2) && self.eat_delimiter(b','),
            Spelling::Lines(_) => self.eat(b'\r') | self.eat(b'\n'),
        }
    }

    fn rows(&mut self, cols: usize, cells: &mut Vec<i64>) -> Taken {
        let mut taken = Taken {
            cols,
            ..Taken::default()
        };
        while let Some(row) = self.row() {
            if taken.cols != 0 && row.len() != taken.cols {
                break;
            }
            taken = Taken {
                rows: taken.rows + 1,
                cols: row.len(),
                last_end: self.at,
            };
            cells.extend(row);
            if !self.go_to_next_row() {
                break;
            }
        }
        taken
    }
}

/// Scans `text` from `start` in every way, and returns what all of them took.
#[track_caller]
fn scan_alike(spelling: Spelling, text: &[u8], start: usize, cols: usize) -> Taken {
    const EARLIER_CELL: i64 = 7;
    let mut plain = PlainParser {
        spelling,
        text,
        at: start,
    };
    let mut expected_cells = vec![EARLIER_CELL];
    let expected = plain.rows(cols, &mut expected_cells);
    let is_wide = |cell: &i64| i16::try_from(*cell).is_err();
    let wide_cells = || expected_cells.iter().copied().filter(is_wide);

    for kernel in Kernel::available().into_iter().skip(1) {
        for expects_long_numbers in [false, true] {
            let case = || {
                let shown = text.escape_ascii();
                format!(
                    "{kernel}, long: {expects_long_numbers}, {spelling:?} from {start}: {shown}"
                )
            };
            let mut scanner = Scanner::new(kernel);
            scanner.expects_long_numbers = expects_long_numbers;
            let mut cells = vec![EARLIER_CELL];
            let taken = scanner.rows(spelling, text, start, cols, &mut cells);
            assert_eq!(taken, expected, "{}", case());
            assert_eq!(cells, expected_cells, "{}", case());

            scanner.expects_long_numbers = expects_long_numbers;
            scanner.count_only = true;
            let mut kept = Vec::new();
            let counted = scanner.rows(spelling, text, start, cols, &mut kept);
            assert_eq!(counted, expected, "{}", case());
            for extreme in wide_cells().min().into_iter().chain(wide_cells().max()) {
                let covers = |&cell: &i64| (cell.min(0)..=cell.max(0)).contains(&extreme);
                assert!(kept.iter().any(covers), "{}", case());
            }
        }
    }
    expected
}

/// Rows in a random style. Their cells are all as long, of mixed lengths, or short with a few long.
fn spell(dice: &mut Dice, spelling: Spelling, rows: usize, cols: usize) -> Vec<u8> {
    let most_digits = dice.pick(&[1, 2, 3, 3, 4, 5, 8, 9, 9, 10, 16, 18]);
    let usual_digits = dice.pick(&[most_digits, 3]);
    let unusual_one_in = dice.pick(&[1, 10, 1000]);
    let space = dice.pick(&["", " "]);
    let line_end = dice.pick(&["\n", "\r\n", "\r"]);
    let mut cell = || {
        let digits = match dice.size(1, unusual_one_in) {
            1 => dice.size(1, most_digits),
            _ => usual_digits,
        };
        let bound = 10i64.pow(digits as u32) - 1;
        dice.between(-bound, bound).to_string()
    };
    let rows = (0..rows).map(|_| (0..cols).map(|_| cell()).collect::<Vec<_>>());
    let (rows, between_rows): (Vec<_>, _) = match spelling {
        Spelling::Nested(opener) => {
            let comma = format!(",{space}");
            let closer = char::from(opener + 2);
            let opener = char::from(opener);
            let bracketed = rows.map(|row| format!("{opener}{}{closer}", row.join(&comma)));
            (bracketed.collect(), comma)
        }
        Spelling::Lines(b' ') => (rows.map(|row| row.join(" ")).collect(), line_end.into()),
        Spelling::Lines(delimiter) => {
            let delimiter = format!("{}{space}", char::from(delimiter));
            (
                rows.map(|row| row.join(&delimiter)).collect(),
                line_end.into(),
            )
        }
    };
    rows.join(&between_rows).into_bytes()
}

fn mutate(dice: &mut Dice, text: &mut Vec<u8>) {
    let at = dice.size(0, text.len());
    let end = text.len().min(at + dice.size(0, 1));
    let byte = dice.pick(b"0019--,,;|\t  []{}.+e/:\r\n\n\0\xb1");
    text.splice(at..end, std::iter::repeat_n(byte, dice.size(0, 1)));
}

#[test]
fn clean_rows_are_taken_whole_wherever_they_start() {
    let mut dice = Dice(1);
    for rows in [1, 2, 3, 40] {
        for cols in 1..=35 {
            for spelling in SPELLINGS {
                let mut text = b"12345, -[\r\n".repeat(2);
                text.truncate(dice.size(0, text.len()));
                let start = text.len();
                text.extend(spell(&mut dice, spelling, rows, cols));
                let given_cols = dice.pick(&[0, cols]);
                let taken = scan_alike(spelling, &text, start, given_cols);
                assert_eq!((taken.rows, taken.cols), (rows, cols));
            }
        }
    }
}

#[test]
fn text_of_every_length_is_scanned_alike() {
    let mut dice = Dice(2);
    for cols in [1, 2, 3, 7, 12] {
        for spelling in SPELLINGS {
            let text = spell(&mut dice, spelling, 100, cols);
            for len in 0..200 {
                scan_alike(spelling, &text[..len.min(text.len())], 0, 0);
            }
        }
    }
}

#[test]
fn mutated_rows_are_scanned_alike() {
    let mut dice = Dice(3);
    for _ in 0..8000 {
        let spelling = dice.pick(&SPELLINGS);
        let rows = dice.size(1, 12);
        let cols = dice.pick(&[1, 2, 3, 5, 12, 33]);
        let mut text = spell(&mut dice, spelling, rows, cols);
        for _ in 0..dice.size(1, 2) {
            mutate(&mut dice, &mut text);
        }
        let before = dice.pick(&["", "1\n", "1\r", "[[1,", "[1], ", "12345678901-"]);
        text.splice(..0, before.bytes());
        text.extend(b"]}\n".repeat(dice.pick(&[0, 30])));
        scan_alike(spelling, &text, before.len(), dice.pick(&[0, 0, cols]));
    }
}

#[test]
fn a_row_that_breaks_in_a_later_batch_is_taken_back() {
    let mut dice = Dice(4);
    for cols in [
        1,
        2,
        200,
        BATCH - 1,
        BATCH,
        BATCH + 1,
        BATCH + 31,
        3 * BATCH,
    ] {
        for spelling in SPELLINGS {
            let rows = 2 + 3 * BATCH / cols;
            let mut text = spell(&mut dice, spelling, rows, cols);
            assert_eq!(scan_alike(spelling, &text, 0, 0).rows, rows);
            for _ in 0..3 {
                mutate(&mut dice, &mut text);
                scan_alike(spelling, &text, 0, 0);
            }
        }
    }
}

#[test]
fn rows_end_before_a_number_that_is_out_of_range() {
    let text = b"9223372036854775807,-9223372036854775808\n1,9223372036854775808\n3,4";
    assert_eq!(scan_alike(Spelling::Lines(b','), text, 0, 0).rows, 1);
}
