//! Takes a name that is not known and the names that are, and gives the one that was probably meant.

/// Longer text is not a misspelt name, and comparing it would take quadratic time.
const LONGEST_NAME: usize = 200;

/// A shorter name is part of too many others to say anything.
const SHORTEST_PART: usize = 3;

/// The closest of `names`, if one is close enough to suggest. The first wins a tie.
///
/// Case and separators count for nothing; a few slips of the keyboard rank above one name being part of the other.
pub fn nearest<'n>(name: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let given = letters(name);
    names
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_NAME)
        .filter_map(|candidate| Some((distance(&given, &letters(candidate))?, candidate)))
        .min_by_key(|&(distance, candidate)| (distance, strsim::osa_distance(name, candidate)))
        .map(|(_, candidate)| candidate)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Edits(usize),
    ExtraLetters(usize),
}

fn distance(given: &str, candidate: &str) -> Option<Distance> {
    let (short, long) = if given.len() <= candidate.len() { (given, candidate) } else { (candidate, given) };
    let extra = long.len() - short.len();
    let allowed = (long.len() / 3).min(4);
    if extra <= allowed {
        let edits = strsim::osa_distance(given, candidate);
        if edits <= allowed {
            return Some(Distance::Edits(edits));
        }
    }
    let is_part = short.len() >= SHORTEST_PART && (long.starts_with(short) || long.ends_with(short));
    is_part.then_some(Distance::ExtraLetters(extra))
}

fn letters(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    const NAMES: [&str; 6] = ["id", "day_rate", "employeeId", "month", "months", "page_size"];

    #[test]
    fn finds_what_was_meant() {
        let cases = [
            ("dayrate", "day_rate"),
            ("employee_id", "employeeId"),
            ("mnoth", "month"),
            ("Months", "months"),
            ("ID", "id"),
            ("size", "page_size"),
            ("page[size]", "page_size"),
        ];
        for (given, meant) in cases {
            assert_eq!(nearest(given, NAMES), Some(meant), "{given}");
        }
    }

    #[test]
    fn says_nothing_of_a_distant_name() {
        for given in ["colour", "x", "", &"month".repeat(100)] {
            assert_eq!(nearest(given, NAMES), None, "{given}");
        }
    }
}
