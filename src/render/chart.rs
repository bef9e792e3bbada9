//! The two charts of the report, as inline SVG. Every value is also written beside its mark.

use super::markup;
use crate::grade::estimate::Interval;

const WIDTH: f64 = 920.0;
/// The labels stand left of the plot, and the values right of it.
const LEFT: f64 = 250.0;
const RIGHT: f64 = 700.0;
const BAR_STEP: f64 = 19.0;
const ROW_GAP: f64 = 11.0;
const AXIS_HEIGHT: f64 = 24.0;
const MAX_LABEL: usize = 32;

/// Okabe and Ito's colours, which the colour-blind can tell apart.
pub(super) const COLOURS: [&str; 6] = [
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
];
pub(super) const GREY: &str = "#a3abb8";

pub(super) struct Row {
    pub label: String,
    pub bars: Vec<Bar>,
}

pub(super) struct Bar {
    pub interval: Interval,
    pub colour: &'static str,
    pub text: String,
}

/// What the plot spans.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    /// From 0 to 100%.
    Shares,
    /// This far to either side of 0.
    Differences(f64),
}

impl Axis {
    fn x(self, value: f64) -> f64 {
        let along = match self {
            Self::Shares => value,
            Self::Differences(reach) => 0.5 + value / reach / 2.0,
        };
        LEFT + (RIGHT - LEFT) * along
    }

    /// The lines across the plot, with their labels under it.
    fn draw(self, height: f64) -> String {
        let mut svg = String::new();
        for step in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let (value, label) = match self {
                Self::Shares => (step, format!("{}%", 100.0 * step)),
                Self::Differences(reach) => {
                    let value = (2.0 * step - 1.0) * reach;
                    (value, format!("{}", (1000.0 * value).round() / 10.0))
                }
            };
            let x = self.x(value);
            let class = if value == 0.0 { "zero" } else { "tick" };
            svg += &format!("<path class={class} d=\"M{x:.1} 0V{height}\"/>");
            svg += &format!(
                "<text class=axis x={x:.1} y={}>{label}</text>",
                height + 16.0
            );
        }
        svg
    }
}

/// Bars from 0, with a whisker for each interval that has a width.
pub(super) fn bars(title: &str, axis: Axis, rows: &[Row]) -> String {
    let mut marks = String::new();
    let mut top = ROW_GAP / 2.0;
    for row in rows {
        marks += &label(&row.label, top + BAR_STEP * row.bars.len() as f64 / 2.0);
        for bar in &row.bars {
            let middle = top + BAR_STEP / 2.0;
            let Interval { value, low, high } = bar.interval;
            marks += &block(
                axis.x(value.min(0.0)),
                axis.x(value.max(0.0)),
                middle,
                bar.colour,
            );
            if low < high {
                marks += &whisker(axis.x(low), axis.x(high), middle);
            }
            marks += &value_text(&bar.text, middle);
            top += BAR_STEP;
        }
        top += ROW_GAP;
    }
    frame(title, axis, top - ROW_GAP / 2.0, &marks)
}

/// A bar that is cut into parts.
pub(super) struct Stack {
    pub label: String,
    /// Each part's share and colour.
    pub parts: Vec<(f64, &'static str)>,
    pub text: String,
}

pub(super) fn stacks(title: &str, stacks: &[Stack]) -> String {
    let axis = Axis::Shares;
    let mut marks = String::new();
    let mut top = 0.0;
    for stack in stacks {
        let middle = top + (BAR_STEP + ROW_GAP) / 2.0;
        marks += &label(&stack.label, middle);
        let mut start = 0.0;
        for &(share, colour) in &stack.parts {
            marks += &block(axis.x(start), axis.x(start + share), middle, colour);
            start += share;
        }
        marks += &value_text(&stack.text, middle);
        top += BAR_STEP + ROW_GAP;
    }
    frame(title, axis, top, &marks)
}

pub(super) fn legend<'a>(keys: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let mut html = "<p class=legend>".to_owned();
    for (name, colour) in keys {
        html += &format!(
            "<span><i style=\"background:{colour}\"></i>{}</span> ",
            markup(name)
        );
    }
    html + "</p>\n"
}

fn frame(title: &str, axis: Axis, height: f64, marks: &str) -> String {
    format!(
        "<div class=scroll><svg class=chart role=img aria-label=\"{}\" viewBox=\"0 0 {WIDTH} {}\">{}{marks}</svg></div>\n",
        markup(title),
        height + AXIS_HEIGHT,
        axis.draw(height)
    )
}

/// A long label keeps its end, where the names of files differ.
fn label(text: &str, middle: f64) -> String {
    let surplus = text.chars().count().saturating_sub(MAX_LABEL);
    let shown = match surplus {
        0 => text.to_owned(),
        _ => std::iter::once('…')
            .chain(text.chars().skip(surplus + 1))
            .collect(),
    };
    format!(
        "<text class=label x={} y={:.1}>{}</text>",
        LEFT - 10.0,
        middle + 4.5,
        markup(&shown)
    )
}

fn value_text(text: &str, middle: f64) -> String {
    format!(
        "<text x={} y={:.1}>{}</text>",
        RIGHT + 14.0,
        middle + 4.5,
        markup(text)
    )
}

fn block(start: f64, end: f64, middle: f64, colour: &str) -> String {
    let top = middle - 7.5;
    format!("<path fill=\"{colour}\" d=\"M{start:.1} {top:.1}H{end:.1}v15H{start:.1}z\"/>")
}

fn whisker(start: f64, end: f64, middle: f64) -> String {
    let top = middle - 4.0;
    format!("<path class=whisker d=\"M{start:.1} {top:.1}v8m0-4H{end:.1}m0-4v8\"/>")
}
