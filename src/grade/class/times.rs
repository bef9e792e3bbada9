//! The order of two of a form's timestamps, such as `2026/03/05 9:00:00` or `3/5/2026 9:00 PM`.

/// The year, month, day, hour, minute and second.
type Time = [u32; 6];

/// Whether `one` is before `other`, whether the day or the month is written first.
pub(super) fn is_surely_before(one: &str, other: &str) -> bool {
    let pairs = readings(one).into_iter().zip(readings(other));
    let possible: Vec<_> = pairs.filter_map(|(one, other)| one.zip(other)).collect();
    !possible.is_empty() && possible.iter().all(|(one, other)| one < other)
}

/// With the month first, and with the day first.
fn readings(text: &str) -> [Option<Time>; 2] {
    let digits = text.split(|letter: char| !letter.is_ascii_digit());
    let numbers: Vec<u32> = digits.filter_map(|digits| digits.parse().ok()).collect();
    let &[first, middle, last, hour, minute, ref rest @ ..] = &numbers[..] else {
        return [None, None];
    };
    let upper_case = text.to_uppercase();
    let hour = if upper_case.contains("PM") {
        hour % 12 + 12
    } else if upper_case.contains("AM") {
        hour % 12
    } else {
        hour
    };
    let second = rest.first().copied().unwrap_or(0);
    let on = |year: u32, month: u32, day: u32| {
        (month <= 12 && day <= 31).then_some([year, month, day, hour, minute, second])
    };
    if first > 31 {
        return [on(first, middle, last); 2];
    }
    [on(last, first, middle), on(last, middle, first)]
}

#[cfg(test)]
mod tests {
    use super::is_surely_before;

    #[test]
    fn only_a_sure_order_counts() {
        assert!(is_surely_before("2026/03/01 9:00:00", "2026/03/05 8:00:00"));
        assert!(is_surely_before("3/31/2026 9:00", "4/1/2026 9:00"));
        assert!(is_surely_before("3/1/26 11:00 AM", "3/1/26 1:00 PM"));
        assert!(!is_surely_before("1/4/2026 9:00", "2/3/2026 9:00"));
        assert!(!is_surely_before("9:00", "9:01"));
    }
}
