//! Takes an operation and gives the shape of its replies' bodies.

use super::declared::{self, Definitions, Origin};
use super::kinds::NULL;
use super::model::Shape;
use crate::bind::Target;
use crate::spec::Reply;

pub fn success<'a>(target: &Target<'a>, origin: Option<Origin>) -> Shape<'a> {
    bodies(target, target.operation.successes().collect(), &origin)
}

/// `key` is `404`, `4XX` or `default`, as in `errors`.
pub fn failure<'a>(target: &Target<'a>, key: &str) -> Shape<'a> {
    let class = key.get(..1).unwrap_or_default();
    let is_meant = |status: &str| match key {
        "default" => !status.starts_with('2'),
        _ => status.starts_with(key.trim_end_matches('X')) || (key.ends_with('X') && status == "default"),
    };
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&is_meant, &|status| status.strip_suffix("XX") == Some(class), &|status| status == "default"];
    let picked = tests.map(|test| Vec::from_iter(target.operation.replies.iter().filter(|reply| test(&reply.status))));
    bodies(target, picked.into_iter().find(|replies| !replies.is_empty()).unwrap_or_default(), &None)
}

fn bodies<'a>(target: &Target<'a>, replies: Vec<&'a Reply>, origin: &Option<Origin>) -> Shape<'a> {
    // Many specs leave a body out. Only beside one that is described does that mean that there is none.
    if replies.iter().all(|reply| reply.content.is_empty()) {
        return Shape::unknown();
    }
    let body = |reply: &'a Reply| {
        let json = reply.content.iter().filter(|media| media.may_be_json());
        let shapes: Vec<_> = json
            .map(|media| declared::shape(vec![&media.schema], Definitions::Spec(&target.api.schemas), origin.clone()))
            .collect();
        match (reply.content.is_empty(), shapes.is_empty()) {
            (true, _) => Shape::scalar(NULL),
            (_, true) => Shape::unknown(),
            _ => Shape::any_of(shapes),
        }
    };
    Shape::any_of(replies.into_iter().map(body))
}
