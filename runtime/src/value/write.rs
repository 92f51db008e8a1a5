//! Takes a value and gives compact JSON, with numbers as jq prints them.

use super::{Num, Val, to_text, unescaped_length};
use serde::Serialize;

pub fn write(value: &Val, out: &mut Vec<u8>) {
    match value {
        Val::Null => out.extend_from_slice(b"null"),
        Val::Bool(boolean) => scalar(boolean, out),
        Val::Num(Num::Int(integer)) => scalar(integer, out),
        Val::Num(Num::BigInt(integer)) => out.extend_from_slice(integer.to_string().as_bytes()),
        Val::Num(Num::Dec(literal)) => out.extend_from_slice(literal.as_bytes()),
        Val::Num(Num::Float(number)) => out.extend_from_slice(float(*number).as_bytes()),
        Val::TStr(bytes) | Val::BStr(bytes) => string(bytes, out),
        Val::Arr(items) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    out.push(b',');
                }
                write(item, out);
            }
            out.push(b']');
        }
        Val::Obj(fields) => {
            out.push(b'{');
            for (index, (name, value)) in fields.iter().enumerate() {
                if index > 0 {
                    out.push(b',');
                }
                match name {
                    Val::TStr(bytes) => string(bytes, out),
                    other => scalar(&to_text(other), out),
                }
                out.push(b':');
                write(value, out);
            }
            out.push(b'}');
        }
    }
}

pub fn to_string(value: &Val) -> String {
    let mut out = Vec::new();
    write(value, &mut out);
    String::from_utf8(out).expect("`write` gives UTF-8")
}

fn string(bytes: &[u8], out: &mut Vec<u8>) {
    if unescaped_length(bytes) == bytes.len() && bytes.is_ascii() {
        out.push(b'"');
        out.extend_from_slice(bytes);
        out.push(b'"');
    } else {
        scalar(&String::from_utf8_lossy(bytes), out);
    }
}

fn scalar(value: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(out, value).expect("a scalar can be written to memory");
}

/// The shortest digits that read back the same, with an exponent where jq uses one.
fn float(number: f64) -> String {
    let scientific = format!("{:e}", number.clamp(f64::MIN, f64::MAX));
    let Some((mantissa, Ok(exponent))) = scientific.split_once('e').map(|(left, right)| (left, right.parse::<i32>()))
    else {
        return "null".to_owned();
    };
    let digits = mantissa.bytes().filter(u8::is_ascii_digit).count() as i32;
    if exponent < -4 || exponent >= digits + 15 { format!("{mantissa}e{exponent:+03}") } else { number.to_string() }
}
