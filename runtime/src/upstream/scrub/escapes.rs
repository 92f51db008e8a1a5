//! Undoes one layer of percent, backslash and HTML escapes, in any mix, and maps positions back.

use std::ops::Range;

pub(super) const STARTS: [u8; 3] = *b"%\\&";

/// HTML's names for ASCII punctuation.
const ENTITIES: &str = "amp;& lt;< gt;> quot;\" apos;' sol;/ plus;+ equals;= colon;: semi;; comma;, period;. excl;! \
    quest;? num;# dollar;$ percnt;% ast;* commat;@ lowbar;_ bsol;\\ verbar;| lpar;( rpar;) lbrack;[ rbrack;] lsqb;[ \
    rsqb;] lbrace;{ rbrace;} lcub;{ rcub;} grave;` Hat;^";

pub(super) struct Escape {
    range: Range<usize>,
    bytes: [u8; 4],
    length: usize,
}

impl Escape {
    pub fn meaning(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

pub(super) fn decode(bytes: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for escape in scan(bytes) {
        decoded.extend_from_slice(&bytes[copied..escape.range.start]);
        decoded.extend_from_slice(escape.meaning());
        copied = escape.range.end;
    }
    decoded.extend_from_slice(&bytes[copied..]);
    decoded
}

/// Turns ordered ranges of `decode(bytes)` into ranges of `bytes`.
pub(super) fn locate(bytes: &[u8], ranges: &mut [Range<usize>]) {
    if ranges.is_empty() {
        return;
    }
    let mut escapes = scan(bytes).peekable();
    let mut shrunk = 0;
    for position in ranges.iter_mut().flat_map(|range| [&mut range.start, &mut range.end]) {
        while let Some(escape) = escapes.next_if(|escape| escape.range.start - shrunk + escape.length <= *position) {
            shrunk += escape.range.len() - escape.length;
        }
        *position += shrunk;
    }
}

pub(super) fn scan(bytes: &[u8]) -> impl Iterator<Item = Escape> {
    let mut end = 0;
    memchr::memchr3_iter(STARTS[0], STARTS[1], STARTS[2], bytes).filter_map(move |start| {
        let rest = (start >= end).then(|| &bytes[start + 1..])?;
        let mut meaning = [0; 4];
        let (length, taken) = if bytes[start] == b'%' {
            meaning[0] = number(rest.get(..2)?, 16)? as u8;
            (1, 2)
        } else {
            let (character, taken) = if bytes[start] == b'&' { entity(rest) } else { backslashed(rest) }?;
            (character.encode_utf8(&mut meaning).len(), taken)
        };
        end = start + 1 + taken;
        Some(Escape { range: start..end, bytes: meaning, length })
    })
}

/// The character and how many bytes spell it after the backslash.
fn backslashed(rest: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| Some(number(rest.get(at..at + 4)?, 16)? as u16);
    match *rest.first()? {
        b'u' => {
            let low = rest.get(5..7).filter(|next| next == b"\\u").and_then(|_| unit(7));
            let character = char::decode_utf16(unit(1).into_iter().chain(low)).next()?.ok()?;
            Some((character, character.len_utf16() * 6 - 1))
        }
        b'x' => Some((char::from_u32(number(rest.get(1..3)?, 16)?)?, 3)),
        b't' => Some(('\t', 1)),
        b'n' => Some(('\n', 1)),
        b'r' => Some(('\r', 1)),
        // These start an outer layer's escape, which must be undone first.
        b'%' | b'&' => None,
        byte => byte.is_ascii_punctuation().then_some((byte.into(), 1)),
    }
}

/// The character and how many bytes spell it after the ampersand.
fn entity(rest: &[u8]) -> Option<(char, usize)> {
    let taken = rest.iter().take(10).position(|&byte| byte == b';')? + 1;
    let character = match &rest[..taken - 1] {
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?),
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?),
        _ => ENTITIES.split(' ').find(|entity| entity.as_bytes().starts_with(&rest[..taken]))?.chars().last(),
    };
    Some((character?, taken))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits.iter().try_fold(0, |number, &digit| Some(number * radix + char::from(digit).to_digit(radix)?))
}
