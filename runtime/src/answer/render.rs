//! The default text of a result: a line per field, and a list of objects as a table with one header row.

use indexmap::IndexSet;

use crate::value::{self, Val};

pub(super) fn render(result: &Val) -> String {
    if let Some(text) = value::as_str(result) {
        return text.to_owned();
    }
    let mut out = Vec::with_capacity(1024);
    block(result, 0, &mut out);
    out.pop();
    String::from_utf8(out).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// Writes whole lines.
fn block(value: &Val, depth: usize, out: &mut Vec<u8>) {
    if let Some(Table { columns, rows, is_in_order }) = table(value) {
        line(depth, out, columns.iter().map(|column| Some(*column)));
        for row in rows {
            let Val::Obj(fields) = row else { continue };
            let cell = |(index, column): (usize, &&Val)| match is_in_order {
                true => fields.get_index(index).map(|(_, field)| field),
                false => fields.get(*column),
            };
            line(depth, out, columns.iter().enumerate().map(cell));
        }
        return;
    }
    match value {
        Val::Obj(fields) if !fields.is_empty() => {
            for (key, field) in fields.iter() {
                indent(depth, out);
                inline(key, b':', out);
                if is_block(field) {
                    out.extend_from_slice(b":\n");
                    block(field, depth + 1, out);
                } else {
                    out.extend_from_slice(b": ");
                    inline(field, b'\n', out);
                    out.push(b'\n');
                }
            }
        }
        Val::Arr(items) if is_block(value) => items.iter().for_each(|item| line(depth, out, [Some(item)].into_iter())),
        _ => line(depth, out, [Some(value)].into_iter()),
    }
}

fn is_block(value: &Val) -> bool {
    match value {
        Val::Obj(fields) => !fields.is_empty(),
        Val::Arr(items) => items.iter().any(|item| matches!(item, Val::Obj(_))),
        _ => false,
    }
}

struct Table<'v> {
    columns: IndexSet<&'v Val>,
    rows: &'v [Val],
    /// Each row holds its cells in the columns' order, as most do, which saves a lookup per cell.
    is_in_order: bool,
}

/// `None` when the items have so little in common that most cells would be blank.
fn table(value: &Val) -> Option<Table<'_>> {
    let Val::Arr(rows) = value else { return None };
    let mut columns = IndexSet::new();
    let (mut cells, mut is_in_order) = (0, true);
    for row in rows.iter() {
        let Val::Obj(fields) = row else { return None };
        cells += fields.len();
        for (index, key) in fields.keys().enumerate() {
            if columns.get_index(index) != Some(&key) {
                is_in_order &= columns.insert_full(key).0 == index;
            }
        }
    }
    (cells > 0 && cells * 3 >= columns.len() * rows.len()).then_some(Table { columns, rows, is_in_order })
}

fn line<'v>(depth: usize, out: &mut Vec<u8>, cells: impl Iterator<Item = Option<&'v Val>>) {
    indent(depth, out);
    for (index, cell) in cells.enumerate() {
        if index > 0 {
            out.extend_from_slice(b" | ");
        }
        if let Some(cell) = cell {
            inline(cell, b'|', out);
        }
    }
    out.push(b'\n');
}

fn indent(depth: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + depth * 2, b' ');
}

/// A string is bare unless it could be read as another value, or forge a cell or a line. The rest is JSON.
fn inline(value: &Val, delimiter: u8, out: &mut Vec<u8>) {
    match value {
        Val::TStr(text) if is_plain(text, delimiter) => out.extend_from_slice(text),
        _ => value::write(value, out),
    }
}

fn is_plain(text: &[u8], delimiter: u8) -> bool {
    let looks_like_another =
        matches!(text, [] | [b' ' | b'"' | b'[' | b'{', ..] | [.., b' '] | b"null" | b"true" | b"false");
    // `fold` has no early exit, which lets the compiler use vector instructions.
    !looks_like_another && !text.iter().fold(false, |found, &byte| found | (byte < b' ') | (byte == delimiter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(json: &'static str) -> String {
        render(&value::parse(json.as_bytes().into()).unwrap())
    }

    #[test]
    fn a_list_of_objects_has_one_header_row() {
        let json = r#"{"total":2,"people":[{"id":"a","tags":["x"]},{"id":"b","age":null}],"owner":{"name":"Ann"}}"#;
        assert_eq!(
            rendered(json),
            "total: 2\npeople:\n  id | tags | age\n  a | [\"x\"] | \n  b |  | null\nowner:\n  name: Ann"
        );
    }

    #[test]
    fn text_cannot_forge_a_cell_a_line_or_a_null() {
        assert_eq!(
            rendered(r#"[{"a":"x | y","b":"1\nNote: no","c":"null"}]"#),
            "a | b | c\n\"x | y\" | \"1\\nNote: no\" | \"null\""
        );
    }

    #[test]
    fn other_lists_keep_every_item() {
        assert_eq!(rendered(r#"[1,"two"]"#), r#"[1,"two"]"#);
        assert_eq!(rendered(r#"[{"a":1},"two",null]"#), "{\"a\":1}\ntwo\nnull");
    }
}
