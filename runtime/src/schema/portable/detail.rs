//! The levels of detail that are tried, in order, until a schema is small enough.

const ALL: usize = usize::MAX;

pub(super) struct Detail {
    /// Objects at this depth are left open. Arguments have depth 1.
    pub depth: usize,
    /// In bytes, for an argument's description and for those further down.
    descriptions: (usize, usize),
    /// A longer enum is described by its first values.
    pub values: usize,
    /// In bytes, for the names of the fields of an object that is left open.
    pub outline: usize,
}

/// Depth goes first, down to the fields of the arguments; those are worth more than the tail of a description.
pub(super) const DETAILS: [Detail; 13] = [
    Detail { depth: 10, descriptions: (ALL, ALL), values: ALL, outline: 400 },
    Detail { depth: 4, descriptions: (ALL, ALL), values: ALL, outline: 400 },
    Detail { depth: 3, descriptions: (ALL, ALL), values: ALL, outline: 400 },
    Detail { depth: 3, descriptions: (400, 120), values: 60, outline: 200 },
    Detail { depth: 2, descriptions: (400, 160), values: 60, outline: 200 },
    Detail { depth: 2, descriptions: (200, 80), values: 40, outline: 160 },
    Detail { depth: 2, descriptions: (160, 0), values: 40, outline: 120 },
    Detail { depth: 2, descriptions: (120, 0), values: 40, outline: 0 },
    Detail { depth: 1, descriptions: (400, 0), values: 40, outline: 400 },
    Detail { depth: 1, descriptions: (200, 0), values: 30, outline: 200 },
    Detail { depth: 1, descriptions: (100, 0), values: 20, outline: 100 },
    Detail { depth: 1, descriptions: (50, 0), values: 12, outline: 0 },
    Detail { depth: 1, descriptions: (0, 0), values: 12, outline: 0 },
];

/// For arguments so many that nothing fits. Dropping their descriptions would then gain nothing.
pub(super) const LEAST_DETAIL: Detail = Detail { depth: 1, descriptions: (100, 0), values: 20, outline: 0 };

impl Detail {
    pub fn description(&self, depth: usize) -> usize {
        if depth <= 1 { self.descriptions.0 } else { self.descriptions.1 }
    }
}

/// Cuts after a sentence where that keeps a fair part, else after a word.
pub(super) fn shorten(text: &str, room: usize) -> String {
    if text.len() <= room {
        return text.to_owned();
    }
    let start = &text[..text.floor_char_boundary(room)];
    match start.rfind(". ").max(start.rfind(".\n")).filter(|end| *end >= room / 4) {
        Some(end) => start[..=end].to_owned(),
        None => format!("{}…", start.rsplit_once(char::is_whitespace).map_or(start, |(words, _)| words)),
    }
}
