//! The part of the report that answers an evaluator's questions, one a section. Its size does not
//! depend on the number of results.

use super::chart::{self, Axis, Bar, COLOURS, GREY, Row, Stack};
use super::markup;
use super::remarks::{conclusion, in_points, percent, with_bounds};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::grade::claim::Doubt;
use crate::grade::estimate::Interval;
use crate::grade::gradebook::{Findings, LikelyMistake, Score};
use crate::grade::group::{Group, GroupBy};
use crate::grade::tally::{self, Breakdown, Tally};
use crate::grade::verdict::Verdict;
use crate::text::units::{counted, grouped};

/// The most rows of a chart.
pub(super) const MAX_ROWS: usize = 40;
/// More sizes or numbers than this are gathered into so many ranges.
const MAX_RANGES: usize = 8;

/// It needs the right method, so it is no shortcut.
const CAPPED_SEARCH: Mistake = Mistake::named("capped-search");

pub(super) fn draw(scores: &[Score], findings: &Findings) -> String {
    if findings.evaluation.shortcuts.puzzles == 0 {
        return String::new();
    }
    let page = Page {
        scores,
        findings,
        tallies: &findings.evaluation.tallies,
    };
    [
        page.scores(),
        page.comparisons(),
        page.groups(),
        page.shortcuts(),
        page.replies(),
    ]
    .concat()
}

struct Page<'a> {
    scores: &'a [Score],
    findings: &'a Findings,
    tallies: &'a [Tally],
}

pub(super) fn section(heading: &str, note: &str, body: &str) -> String {
    format!("<section>\n<h2>{heading}</h2>\n<p class=quiet>{note}</p>\n{body}</section>\n")
}

impl Page<'_> {
    /// In a class too large for a colour each, all have the first.
    fn colour(&self, submission: usize) -> &'static str {
        if self.scores.len() > COLOURS.len() {
            COLOURS[0]
        } else {
            COLOURS[submission]
        }
    }

    fn bar(&self, submission: usize, tally: &Tally) -> Option<Bar> {
        let interval = tally.outcomes.score()?;
        Some(Bar {
            interval,
            colour: self.colour(submission),
            text: with_bounds(interval),
        })
    }

    fn score_rows(&self, most: usize) -> Vec<Row> {
        let row = |(index, score): (usize, &Score)| Row {
            label: score.name.clone(),
            bars: Vec::from_iter(self.bar(index, &self.tallies[index])),
        };
        self.scores.iter().enumerate().take(most).map(row).collect()
    }

    fn scores(&self) -> String {
        let mut body = chart::bars("Scores", Axis::Shares, &self.score_rows(MAX_ROWS));
        body += &more(self.scores.len(), "submission");
        let mut note = format!(
            "The mean over {}. Whiskers and brackets give its 95% interval",
            counted(self.findings.evaluation.shortcuts.puzzles, "puzzle")
        );
        if self.tallies.iter().any(Tally::has_samples) {
            note += ", clustered by puzzle";
            body += &self.samples();
        }
        section("How good, and how sure?", &(note + "."), &body)
    }

    fn samples(&self) -> String {
        let pass_at = &self.findings.asked.pass_at;
        let mut html =
            "<div class=scroll><table>\n<tr><th>submission<th class=n>samples<th class=n>majority"
                .to_owned();
        html.extend(pass_at.iter().map(|k| format!("<th class=n>pass@{k}")));
        for (score, tally) in self.scores.iter().zip(self.tallies) {
            html += &format!(
                "\n<tr><td>{}<td class=n>{}<td class=n>{}",
                markup(&score.name),
                grouped(tally.total()),
                percent(tally.majority())
            );
            for &k in pass_at {
                html += &format!(
                    "<td class=n>{}",
                    tally.outcomes.pass_at(k).map(percent).unwrap_or_default()
                );
            }
        }
        html + "\n</table></div>\n"
    }

    fn comparisons(&self) -> String {
        let comparisons = &self.findings.evaluation.comparisons;
        let mut rows = Vec::new();
        let mut sentences = String::new();
        let mut reach: f64 = 0.0;
        for comparison in comparisons.iter().take(MAX_ROWS) {
            let paired = &comparison.paired;
            let Some(interval) = paired.difference() else {
                continue;
            };
            let first = &self.scores[comparison.first].name;
            let second = &self.scores[comparison.second].name;
            reach = reach.max(interval.high).max(-interval.low);
            rows.push(Row {
                label: format!("{} − {}", file_stem(first), file_stem(second)),
                bars: vec![Bar {
                    interval,
                    colour: self.colour(if interval.value < 0.0 {
                        comparison.second
                    } else {
                        comparison.first
                    }),
                    text: in_points(interval),
                }],
            });
            sentences += &format!(
                "<li><b>{}</b>: the first does better on {}, worse on {} and the same on {}.</li>\n",
                markup(&conclusion(first, second, paired)),
                counted(paired.wins, "puzzle"),
                grouped(paired.losses),
                grouped(paired.ties)
            );
        }
        if rows.is_empty() {
            return String::new();
        }
        let reach = [0.02, 0.05, 0.1, 0.2, 0.5]
            .into_iter()
            .find(|&round| round >= reach)
            .unwrap_or(1.0);
        let chart = chart::bars("Paired differences", Axis::Differences(reach), &rows);
        section(
            "Is one really better?",
            "Paired differences, puzzle by puzzle, in percentage points. One is called better only \
             if the 95% interval leaves out 0 and a sign test agrees.",
            &format!(
                "{chart}<ul>{sentences}</ul>\n{}",
                more(comparisons.len(), "pair")
            ),
        )
    }

    fn groups(&self) -> String {
        let mut body = String::new();
        let mut note = "The score in each group, with its number of puzzles.".to_owned();
        match self.scores.len() {
            1 => {}
            2..=6 => {
                body += &chart::legend(
                    self.scores
                        .iter()
                        .map(|score| score.name.as_str())
                        .zip(COLOURS),
                )
            }
            _ => note += " All submissions are taken together.",
        }
        let evaluation = &self.findings.evaluation;
        for (by, breakdown) in self.findings.answered.by.iter().zip(&evaluation.breakdowns) {
            let ranges = ranges(breakdown);
            let rows: Vec<_> = ranges
                .iter()
                .take(MAX_ROWS)
                .map(|range| self.group_row(range))
                .collect();
            let title = format!("By {}", by.name());
            body += &format!("<h3>{}</h3>\n", markup(&title));
            if *by == GroupBy::Tier {
                body += "<p class=quiet>A tier names the first method that gets the puzzle right: the first \
                         room (trivial), greedy (easy), forward-max-sum (medium), forward-min-need (hard) \
                         or none of them (expert).</p>\n";
            }
            body += &chart::bars(&title, Axis::Shares, &rows);
            body += &more(ranges.len(), "group");
        }
        section("Where does it fail?", &note, &body)
    }

    fn group_row(&self, range: &GroupRange) -> Row {
        let puzzles = range.tallies[0].outcomes.puzzles();
        let mut bars = Vec::new();
        if range.tallies.len() <= COLOURS.len() {
            let tallies = range.tallies.iter().enumerate();
            bars.extend(tallies.filter_map(|(index, tally)| self.bar(index, tally)));
        } else {
            let scores = range
                .tallies
                .iter()
                .filter_map(|tally| tally.outcomes.score());
            let mean = scores.map(|score| score.value).sum::<f64>() / range.tallies.len() as f64;
            bars.push(exact_bar(mean, COLOURS[0]));
        }
        Row {
            label: format!("{} ({})", range.label, grouped(puzzles)),
            bars,
        }
    }

    fn shortcuts(&self) -> String {
        let counts = &self.findings.evaluation.shortcuts;
        let mut shortcuts = vec![("the first room", counts.first_room)];
        let methods = Mistake::all().filter(|&mistake| mistake != CAPPED_SEARCH);
        shortcuts.extend(methods.map(|mistake| (mistake.name(), counts.mistakes[mistake.index()])));
        shortcuts.sort_by_key(|&(_, right)| std::cmp::Reverse(right));
        let share = |right: u64| right as f64 / counts.puzzles as f64;

        let mut rows = self.score_rows(COLOURS.len());
        rows.extend(shortcuts.iter().map(|&(name, right)| Row {
            label: name.to_owned(),
            bars: vec![exact_bar(share(right), GREY)],
        }));
        let mut body = chart::bars("Shortcuts", Axis::Shares, &rows) + "<ul>";
        let (best, right) = shortcuts[0];
        for index in 0..self.scores.len().min(COLOURS.len()) {
            body += &self.against_shortcut(index, best, share(right));
        }
        section(
            "Does it only match a shortcut?",
            "What each wrong method would score on this very set, in grey.",
            &(body + "</ul>\n"),
        )
    }

    fn against_shortcut(&self, submission: usize, shortcut: &str, share: f64) -> String {
        let tally = &self.tallies[submission];
        let standing = match tally.outcomes.score() {
            Some(score) if score.low > share => "scores above",
            Some(score) if score.high < share => "scores below",
            _ => "scores about the same as",
        };
        let mut html = format!(
            "<li><b>{}</b> {standing} the best shortcut, <code>{shortcut}</code> ({}).",
            markup(&self.scores[submission].name),
            percent(share)
        );
        let mut breakdowns = self.findings.evaluation.breakdowns.iter();
        if let Some(expert) =
            breakdowns.find_map(|breakdown| breakdown.get(&Group::Tier(Tier::Expert)))
            && let Some(score) = expert[submission].outcomes.score()
        {
            html += &format!(
                " Where the first room, greedy and both forward methods fail, it scores {}.",
                with_bounds(score)
            );
        }
        if let Some(LikelyMistake { mistake, explains }) = tally.likely_mistake() {
            html += &format!(
                " It answers like <code>{mistake}</code>, which gives {} of its {}.",
                grouped(explains),
                counted(tally.count(Verdict::Wrong), "wrong answer")
            );
        }
        html + "</li>\n"
    }

    fn replies(&self) -> String {
        const KINDS: [(&str, &str); 5] = [
            ("correct", "#6fa8d6"),
            ("wrong", "#b8364f"),
            ("cut off", "#f0c04a"),
            ("otherwise unreadable", "#7a5ba6"),
            ("missing", GREY),
        ];
        let mut stacks = Vec::new();
        let mut reasons = String::new();
        for (score, tally) in self.scores.iter().zip(self.tallies).take(MAX_ROWS) {
            let [wrong, missing, unreadable] = tally.failures();
            let cut_off = tally.unreadable_for(Doubt::CutOff);
            let counts = [score.correct, wrong, cut_off, unreadable - cut_off, missing];
            let shares = counts.map(|count| count as f64 / tally.total() as f64);
            stacks.push(Stack {
                label: score.name.clone(),
                parts: shares
                    .into_iter()
                    .zip(KINDS.map(|(_, colour)| colour))
                    .collect(),
                text: format!("{} gave no answer", percent(shares[2..].iter().sum())),
            });
            reasons += &reason_rows(&score.name, tally);
        }
        let mut body = chart::legend(KINDS) + &chart::stacks("Verdicts", &stacks);
        if !reasons.is_empty() {
            body += &format!(
                "<div class=scroll><table>\n<tr><th>submission<th>verdict<th>reason<th class=n>replies\n{reasons}</table></div>\n"
            );
        }
        section(
            "How many replies were cut off or unreadable?",
            "They count as failures. Where many are cut off, the score also measures the limit on tokens.",
            &body,
        )
    }
}

fn reason_rows(name: &str, tally: &Tally) -> String {
    let mut counts = vec![("correct", "by route alone, with no number", tally.by_route)];
    counts.extend(
        Doubt::ALL.map(|doubt| ("unreadable", doubt.reason(), tally.unreadable_for(doubt))),
    );
    counts.push(("missing", "the request failed", tally.failed_requests));
    counts.push((
        "missing",
        "no answer",
        tally.count(Verdict::Missing) - tally.failed_requests,
    ));
    let mut html = String::new();
    for (verdict, reason, count) in counts.into_iter().filter(|&(.., count)| count > 0) {
        let name = if html.is_empty() {
            markup(name)
        } else {
            String::new()
        };
        html += &format!(
            "<tr><td>{name}<td>{verdict}<td>{reason}<td class=n>{}\n",
            grouped(count)
        );
    }
    html
}

pub(super) fn exact_bar(share: f64, colour: &'static str) -> Bar {
    Bar {
        interval: Interval {
            value: share,
            low: share,
            high: share,
        },
        colour,
        text: percent(share),
    }
}

fn file_stem(name: &str) -> std::borrow::Cow<'_, str> {
    let stem = std::path::Path::new(name).file_stem();
    stem.map_or(name.into(), |stem| stem.to_string_lossy())
}

/// Says how many of `count` things a chart has left out.
pub(super) fn more(count: usize, noun: &str) -> String {
    if count <= MAX_ROWS {
        return String::new();
    }
    let hidden = counted((count - MAX_ROWS) as u64, &format!("more {noun}"));
    format!("<p class=quiet>Not drawn: {hidden}.</p>\n")
}

/// One group, or several that follow each other.
struct GroupRange {
    label: String,
    tallies: Vec<Tally>,
}

/// Many sizes or numbers become a few ranges, with about equally many puzzles each.
fn ranges(breakdown: &Breakdown) -> Vec<GroupRange> {
    let measure = |group: &Group| match *group {
        Group::Size { rooms, .. } => Some(i128::from(rooms)),
        Group::Number(number) => Some(i128::from(number)),
        _ => None,
    };
    let are_many = breakdown.len() > 2 * MAX_RANGES;
    let puzzles = |tallies: &[Tally]| tallies[0].outcomes.puzzles();
    let total: u64 = breakdown.values().map(|tallies| puzzles(tallies)).sum();

    let mut ranges: Vec<GroupRange> = Vec::new();
    let mut first = 0;
    let mut previous = None;
    for (group, tallies) in breakdown {
        let Some(last) = measure(group).filter(|_| are_many) else {
            ranges.push(GroupRange {
                label: group.to_string(),
                tallies: tallies.clone(),
            });
            previous = None;
            continue;
        };
        let has_room = |range: &GroupRange| puzzles(&range.tallies) * (MAX_RANGES as u64) < total;
        let goes_on =
            previous == Some(last) || previous.is_some() && ranges.last().is_some_and(has_room);
        if !goes_on {
            first = last;
            ranges.push(GroupRange {
                label: String::new(),
                tallies: Vec::new(),
            });
        }
        previous = Some(last);
        if let Some(range) = ranges.last_mut() {
            let unit = if matches!(group, Group::Size { .. }) {
                " rooms"
            } else {
                ""
            };
            range.label = if first == last {
                format!("{first}{unit}")
            } else {
                format!("{first} to {last}{unit}")
            };
            tally::merge_each(&mut range.tallies, tallies);
        }
    }
    ranges
}
