//! The order of categories.
//!
//! This is Unicode's collation, which R follows in an English locale, for ASCII symbols and Latin letters.
//! A collation library would double the time that the crate takes to build.

use std::cmp::Reverse;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// In their order, which is before the digits.
const SYMBOLS: &str = " _-–—,;:!?.'\"()[]{}@*/\\&#%`^°+±÷×<=>|~−≤≥¢$£¥€";

/// A key for dictionary order: symbols, digits, then letters. Accents and then case only break ties.
pub fn alphabetical(label: &str) -> impl Ord + use<> {
    let lower = label.to_lowercase();
    let mut letters = String::new();
    for c in lower.nfkd().filter(|&c| !is_combining_mark(c)) {
        // Unicode decomposes none of these.
        match c {
            'ø' => letters.push('o'),
            'ł' => letters.push('l'),
            'đ' | 'ð' => letters.push('d'),
            'ħ' => letters.push('h'),
            'æ' => letters.push_str("ae"),
            'œ' => letters.push_str("oe"),
            'ß' => letters.push_str("ss"),
            _ => letters.push(c),
        }
    }
    let rank = |c: char| (SYMBOLS.find(c).unwrap_or(SYMBOLS.len()), c);
    (letters.chars().map(rank).collect::<Vec<_>>(), lower, Reverse(label.to_owned()))
}
