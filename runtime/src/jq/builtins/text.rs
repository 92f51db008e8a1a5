//! Natives over strings, and conversions to and from them.

use super::Function;
use crate::jq::budget;
use crate::jq::operand::{Error, Operand, Outcome};
use crate::value::{self, Val};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use jaq_core::ValT as _;

/// At most, a byte of JSON becomes about this many bytes of value.
const PARSED_BYTES: usize = 16;

pub fn all() -> Vec<Function> {
    vec![
        native!("tostring", 0, |input, []| input.into_text()),
        native!("tojson", 0, |input, []| input.to_json()),
        native!("fromjson", 0, |input, []| {
            let json = input.str()?;
            budget::allocate(json.len() * PARSED_BYTES);
            let parsed = value::parse(json.to_owned().into());
            parsed.map(Operand::given).map_err(|reason| Error::str(format_args!("{input} is not JSON: {reason}")))
        }),
        native!("tonumber", 0, |input, []| match value::as_str(&input.val) {
            Some(_) => Operand::from_num(input.str()?.trim()),
            None => input.number().map(|_| input),
        }),
        native!("ltrimstr", 1, |input, [prefix]| Ok(strip(input, &prefix, |text, prefix| text.strip_prefix(prefix)))),
        native!("rtrimstr", 1, |input, [suffix]| Ok(strip(input, &suffix, |text, suffix| text.strip_suffix(suffix)))),
        native!("join", 1, |input, [separator]| join(input, separator)),
        native!("__offsets", 1, |input, [part]| Ok(offsets(input.str()?, part.str()?))),
        native!("__decode_base64", 0, |input, []| {
            let bytes = STANDARD_NO_PAD.decode(input.str()?.trim_end_matches('='));
            let bytes = bytes.map_err(|_| Error::typ(input, "base64"))?;
            Ok(Operand::text(&String::from_utf8_lossy(&bytes)))
        }),
    ]
}

/// As in jq 1.7, what is not a string passes unchanged.
fn strip(input: Operand, affix: &Operand, strip: for<'t> fn(&'t str, &str) -> Option<&'t str>) -> Operand {
    let stripped = input.str().ok().zip(affix.str().ok()).and_then(|(text, affix)| strip(text, affix));
    stripped.map(Operand::text).unwrap_or(input)
}

fn join(input: Operand, separator: Operand) -> Outcome {
    let mut joined = Operand::text("");
    for (index, item) in input.values().enumerate() {
        if index > 0 {
            joined = (joined + separator.clone())?;
        }
        let item = item?;
        joined = match item.val {
            Val::Null => joined,
            Val::Arr(_) | Val::Obj(_) => return Err(Error::str(format_args!("cannot join {item} into a string"))),
            _ => (joined + item.into_text()?)?,
        };
    }
    Ok(joined)
}

/// Where `part` starts in `text`, in characters. Matches may overlap.
fn offsets(text: &str, part: &str) -> Operand {
    let starts = text.char_indices().enumerate().filter(|(_, (byte, _))| {
        budget::scan(part.len());
        !part.is_empty() && text[*byte..].starts_with(part)
    });
    starts.map(|(character, _)| Operand::from(character)).collect()
}
