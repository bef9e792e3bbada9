//! However broken the text, no result depends on where a chunk ends.

use crate::read::ReadOptions;
use crate::read::decoder::Decoder;
use crate::read::matrix::Matrix;
use crate::read::record::{Batch, RecordView};
use crate::read::syntax::Syntax;
use crate::testing::Dice;

/// The shape or fault of each record, read with no threads.
fn framed(text: &[u8], mut syntax: Syntax, size: usize) -> Vec<String> {
    let (options, origin, mut records) = (ReadOptions::default(), Default::default(), Vec::new());
    let (mut at, mut target) = (0, size);
    loop {
        let (seen, before) = (&text[at..text.len().min(at + target)], syntax.clone());
        let is_last = at + seen.len() == text.len();
        let cut = syntax.cut(seen, is_last, &options);
        if cut > 0 || is_last {
            let mut batch = Batch::default();
            let decoder = &mut Decoder::new(&seen[..cut], &mut batch, &options, Default::default());
            before.decode(&syntax, decoder, at == 0);
            let describe = |record: RecordView<'_>| match record.failure() {
                Some(failure) => format!(
                    "{} at {}",
                    failure.error,
                    crate::text::lines::count(text[..at + failure.offset].trim_ascii_end())
                ),
                None => format!("{:?}", record.shape()),
            };
            records.extend(batch.records(&origin).map(describe));
        }
        if is_last {
            return records;
        }
        (at, target) = (at + cut, if cut > 0 { size } else { 2 * target });
    }
}

fn assert_alike(text: &str, syntax: &Syntax, size: usize) {
    let [whole, cut] = [1 << 20, size].map(|size| framed(text.as_bytes(), syntax.clone(), size));
    assert_eq!(whole, cut, "{text:?} in chunks of {size}");
}

#[test]
fn random_wrecks() {
    const TOKENS: &[&str] = &[
        "[",
        "[",
        "]",
        "]",
        "{",
        "}",
        ",",
        ",",
        "\n",
        "\n",
        "\n",
        " ",
        "  ",
        "\"",
        "\"a\"",
        "x",
        "1",
        "[1]",
        "[[1]]",
        "[[2]]\n",
        "{\"grid\":[[3]]}",
        "{\"grid\":",
        "\r",
        "#",
        ":",
        "\\",
        "Output: 1",
        "(",
    ];
    let mut dice = Dice(17);
    for _ in 0..20_000 {
        let text = String::from_iter((0..dice.size(3, 30)).map(|_| dice.pick(TOKENS)));
        assert_alike(&text, &Syntax::Json(Default::default()), dice.size(1, 30));
        assert_alike(&text, &Syntax::Pasted, dice.size(1, 30));
    }
}

/// Each of these once did depend on it.
#[test]
fn known_wrecks() {
    let json = [
        "[\n  {\"grid\":[[1]]},\n  {\"grid\":[[2]]}\n]\n",
        "{] \n[]\n",
        "[[],[[\n",
        "[]{\n{\"\r,",
        "[\n{]\r}1]1",
        "[{},#]\n{\n ",
        " [{},\"\n]}",
    ];
    let pasted = [
        "[# }\n[{}[1]Output: 1\n,x[[3]]",
        "[#[[2]]\n[\n \n",
        "[[1]]\nOutput: 2 x: [\n 9 = [[1]]\n",
        "{#[[1x]]}\n{\"a\":[[2]]}\n{\"b\":[[3]]}\n",
    ];
    let with_headers = Syntax::Matrix(Matrix {
        header: true,
        ..Matrix::default()
    });
    for size in 1..30 {
        assert_alike("1,2\n\na,b\n\na,b\n3,4\n", &with_headers, size);
        json.iter()
            .for_each(|text| assert_alike(text, &Syntax::Json(Default::default()), size));
        pasted
            .iter()
            .for_each(|text| assert_alike(text, &Syntax::Pasted, size));
    }
}
