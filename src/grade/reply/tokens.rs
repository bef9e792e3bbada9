//! A reply as words, numbers and symbols, without its Markdown, LaTeX and HTML dress.

use crate::grade::claim::Said;
use crate::text::lines::{byte, skip};
use crate::text::number::{self, Decimal};

/// LaTeX commands that change only how their argument looks.
const STYLES: &str = "text textbf textit texttt mathbf mathrm mathit mathtt boldsymbol bm bf boxed \
    fbox displaystyle left right quad qquad large huge underline";

/// What may stand between groups of three digits. A plain space may also part two numbers.
const THOUSANDS: &[&str] = &[",\\!", "{,}", ",", "\\,", "\u{202f}", "\u{2009}"];

/// The longest tag or special token that is passed over, such as `<|end_of_text|>`.
const MAX_TAG: usize = 32;

/// How far back a sentence is read.
const MAX_LEAD: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// Also a word with digits, such as `3x3` or `2nd`.
    Word(&'a str),
    Number(Said),
    Symbol(char),
}

impl Token<'_> {
    /// Whether this is in `list`, which holds words and symbols with spaces between.
    pub fn is_in(self, list: &str) -> bool {
        match self {
            Self::Word(word) => has_word(list, word),
            Self::Symbol(symbol) => has_word(list, symbol.encode_utf8(&mut [0; 4])),
            Self::Number(_) => false,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub fn is_word(self) -> bool {
        matches!(self, Self::Word(_))
    }

    pub fn is_line_end(self) -> bool {
        self == Self::Symbol('\n')
    }

    pub fn ends_sentence(self) -> bool {
        matches!(self, Self::Symbol('.' | '!' | '?' | '\n'))
    }
}

fn has_word(list: &str, word: &str) -> bool {
    let list = list.as_bytes();
    let word = word.as_bytes();
    memchr::memchr_iter(byte(word, 0), list).any(|at| {
        let starts_word = at == 0 || list[at - 1] == b' ';
        starts_word && matches!(list[at..].strip_prefix(word), Some([] | [b' ', ..]))
    })
}

/// The tokens of normalised text. It is `Copy`, so that looking ahead is reading from a copy.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    /// Where the last token ended.
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self::starting_at(text, 0)
    }

    pub fn starting_at(text: &'a str, at: usize) -> Self {
        Self { text, at }
    }

    pub fn peek(mut self) -> Option<Token<'a>> {
        self.next()
    }

    pub fn next_is_in(self, list: &str) -> bool {
        self.peek().is_some_and(|token| token.is_in(list))
    }

    /// Takes the next token if it passes the test.
    pub fn take_if(&mut self, test: impl Fn(Token<'a>) -> bool) -> bool {
        let mut ahead = *self;
        let passes = ahead.next().is_some_and(test);
        if passes {
            *self = ahead;
        }
        passes
    }

    /// Passes over the next tokens that are in `list`.
    pub fn pass(&mut self, list: &str) {
        while self.take_if(|token| token.is_in(list)) {}
    }

    fn word(&mut self) -> &'a str {
        let bytes = self.text.as_bytes();
        let start = self.at;
        self.at = skip(bytes, start, |byte| byte.is_ascii_alphanumeric());
        let has_apostrophe =
            byte(bytes, self.at) == b'\'' && byte(bytes, self.at + 1).is_ascii_alphabetic();
        if has_apostrophe {
            self.at = skip(bytes, self.at + 1, |byte| byte.is_ascii_alphabetic());
        }
        &self.text[start..self.at]
    }

    /// In `6-7` and `done.7` the mark belongs to what stands before it.
    fn starts_number(&self) -> bool {
        let (before, rest) = self.text.as_bytes().split_at(self.at);
        let is_attached = before
            .last()
            .is_some_and(|last| last.is_ascii_alphanumeric() || b").".contains(last));
        match rest {
            [b'0'..=b'9', ..] => true,
            [b'-' | b'+' | b'.', b'0'..=b'9', ..] | [b'-', b'.', b'0'..=b'9', ..] => !is_attached,
            _ => false,
        }
    }

    fn number(&mut self) -> Token<'a> {
        let bytes = self.text.as_bytes();
        let start = self.at;
        let (mut value, mut end) = number::scan(bytes, start);
        if self.thousands_at(end).is_some() {
            let mut grouped = bytes[start..end].to_vec();
            while let Some(digits) = self.thousands_at(end) {
                end = number::scan(bytes, digits).1;
                grouped.push(b',');
                grouped.extend(&bytes[digits..end]);
            }
            value = number::parse(&grouped, Decimal::Point);
        }
        if bytes[end - 1] == b'.' {
            self.at = end - 1;
            return Token::Number(Said::from(value));
        }
        self.at = end;
        let mut ahead = *self;
        if byte(bytes, end).is_ascii_alphabetic() && ahead.word() != "hp" {
            *self = ahead;
            return Token::Word(&self.text[start..self.at]);
        }
        Token::Number(Said::from(value))
    }

    /// Where the next three digits start, if the number that ends at `end` goes on.
    fn thousands_at(&self, end: usize) -> Option<usize> {
        let mark = THOUSANDS
            .iter()
            .find(|mark| self.text[end..].starts_with(**mark))?;
        let digits = end + mark.len();
        let digits_end = skip(self.text.as_bytes(), digits, |byte| byte.is_ascii_digit());
        (digits_end == digits + 3).then_some(digits)
    }

    /// The length of a tag such as `</b>` or `<|im_end|>`, if one starts here.
    fn tag_length(&self) -> Option<usize> {
        let rest = &self.text.as_bytes()[self.at..];
        if !matches!(byte(rest, 1), b'a'..=b'z' | b'/' | b'|') {
            return None;
        }
        let end = rest
            .iter()
            .take(MAX_TAG)
            .position(|byte| b"> \n".contains(byte))?;
        (rest[end] == b'>').then_some(end + 1)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let letter = self.text[self.at..].chars().next()?;
            if letter.is_ascii_alphabetic() {
                return Some(Token::Word(self.word()));
            }
            if self.starts_number() {
                return Some(self.number());
            }
            if letter == '<'
                && let Some(length) = self.tag_length()
            {
                self.at += length;
                continue;
            }
            let bytes = self.text.as_bytes();
            self.at += letter.len_utf8();
            match letter {
                '\\' if byte(bytes, self.at).is_ascii_alphabetic() => {
                    let start = self.at;
                    self.at = skip(bytes, start, |byte| byte.is_ascii_alphabetic());
                    let command = &self.text[start..self.at];
                    if !has_word(STYLES, command) {
                        return Some(Token::Word(command));
                    }
                }
                '\\' if b"()[],;:!".contains(&byte(bytes, self.at)) => self.at += 1,
                '\n' => return Some(Token::Symbol('\n')),
                '\\' | '*' | '_' | '`' | '$' | '"' | '\'' | '{' | '}' | '\u{fe0f}' => {}
                _ if letter.is_whitespace() => {}
                // `½` or `²`
                _ if letter.is_numeric() => return Some(Token::Number(Said::OtherNumber)),
                _ => return Some(Token::Symbol(letter)),
            }
        }
    }
}

/// The last few tokens before `at`.
pub(super) fn before(text: &str, at: usize) -> Vec<Token<'_>> {
    let start = text.floor_char_boundary(at.saturating_sub(MAX_LEAD));
    Tokens::starting_at(&text[..at], start).collect()
}

/// The tokens of the sentence that `at` is in, up to there.
pub(super) fn sentence_before(text: &str, at: usize) -> Vec<Token<'_>> {
    let earliest = text.floor_char_boundary(at.saturating_sub(MAX_LEAD));
    let lead = &text.as_bytes()[earliest..at];
    let is_sentence_end = |&mark: &usize| lead[mark] == b'\n' || byte(lead, mark + 1) == b' ';
    let start = memchr::memrchr2_iter(b'\n', b'.', lead).find(is_sentence_end);
    let start = start.map_or(earliest, |mark| earliest + mark + 1);
    let mut sentence = Vec::new();
    for token in Tokens::starting_at(&text[..at], start) {
        if token.ends_sentence() {
            sentence.clear();
        } else {
            sentence.push(token);
        }
    }
    sentence
}

/// The tokens after the last end of a sentence.
pub(super) fn last_sentence<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    tokens
        .rsplit(|token| token.ends_sentence())
        .next()
        .unwrap_or_default()
}

/// The tokens after the last comma or end of a sentence.
pub(super) fn last_clause<'t, 'a>(tokens: &'t [Token<'a>]) -> &'t [Token<'a>] {
    last_sentence(tokens)
        .rsplit(|token| token.is_in(", ; : so but"))
        .next()
        .unwrap_or_default()
}

pub(super) fn any_in(tokens: &[Token<'_>], list: &str) -> bool {
    tokens.iter().any(|token| token.is_in(list))
}
