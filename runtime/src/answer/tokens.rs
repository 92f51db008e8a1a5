//! A quick estimate of a text's tokens. A real tokenizer would add megabytes and milliseconds to every server.

/// Follows how byte-pair tokenizers split text: a token per word, and more for long words, digits, changes of case
/// and other scripts. It aims a little above `o200k_base`.
pub fn estimate_tokens(text: &str) -> usize {
    estimate_bytes(text.as_bytes())
}

pub(super) fn estimate_bytes(text: &[u8]) -> usize {
    let mut previous = OTHER;
    let mut eighths = 0;
    for &byte in text {
        let class = CLASSES[usize::from(byte)];
        eighths += usize::from(EIGHTHS[usize::from(previous & 7)][usize::from(class & 7)]);
        previous = class;
    }
    eighths.div_ceil(8)
}

const LOWER: u8 = 0;
const UPPER: u8 = 1;
const DIGIT: u8 = 2;
const SPACE: u8 = 3;
const PUNCTUATION: u8 = 4;
const WIDE_START: u8 = 5;
const WIDE_REST: u8 = 6;
const OTHER: u8 = 7;

/// Eighths of a token that a byte of the column's class adds after one of the row's.
const EIGHTHS: [[u8; 8]; 8] = [
    [1, 11, 9, 0, 6, 4, 0, 8],
    [2, 4, 9, 0, 6, 4, 0, 8],
    [9, 9, 3, 0, 8, 4, 0, 8],
    [6, 7, 14, 1, 8, 4, 0, 8],
    [4, 6, 8, 0, 4, 4, 0, 8],
    [0, 0, 0, 0, 0, 0, 1, 0],
    [3, 6, 8, 0, 8, 2, 4, 8],
    [6, 7, 8, 4, 8, 4, 0, 4],
];

const CLASSES: [u8; 256] = {
    let mut classes = [OTHER; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' => LOWER,
            b'A'..=b'Z' => UPPER,
            b'0'..=b'9' => DIGIT,
            b' ' => SPACE,
            0x21..=0x7e => PUNCTUATION,
            0x80..=0xbf => WIDE_REST,
            0xc0.. => WIDE_START,
            _ => OTHER,
        };
        byte += 1;
    }
    classes
};
