//! The writers, against serde_json and csv, and through the readers.

mod files;
mod records;
mod spelling;

use super::{Captured, Column, Format, Item, Report, Writer};
use crate::runtime::engine::Engine;

/// The bytes of these rows.
fn report(format: Format, rows: &[&[(Column, Item<'_>)]]) -> Vec<u8> {
    let output = Captured::default();
    let mut writer = Writer::new(output.clone(), format).unwrap();
    let mut report = Report::new(&Engine::new(), &mut writer, &[]);
    rows.iter().for_each(|row| report.row(row).unwrap());
    report.finish().unwrap();
    writer.finish().unwrap();
    output.take()
}

fn text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap()
}
