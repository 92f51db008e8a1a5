//! Takes an operation and gives the shape of its replies' bodies.

use super::declared::{self, Definitions, Origin};
use super::kinds::NULL;
use super::model::Shape;
use crate::bind::Target;
use crate::spec::Reply;

pub fn success<'a>(target: &Target<'a>, origin: Option<Origin>) -> Shape<'a> {
    bodies(target, &origin, &[&|status| status.starts_with('2'), &|status| status == "default"])
}

/// `key` is `404`, `4XX` or `default`, as in `errors`.
pub fn failure<'a>(target: &Target<'a>, key: &str) -> Shape<'a> {
    let class = key.get(..1).unwrap_or_default();
    let is_meant = |status: &str| match key {
        "default" => !status.starts_with('2'),
        _ => status.starts_with(key.trim_end_matches('X')) || (key.ends_with('X') && status == "default"),
    };
    bodies(
        target,
        &None,
        &[&is_meant, &|status| status.strip_suffix("XX") == Some(class), &|status| status == "default"],
    )
}

/// Those of the replies that the first fruitful test picks.
fn bodies<'a>(target: &Target<'a>, origin: &Option<Origin>, tests: &[&dyn Fn(&str) -> bool]) -> Shape<'a> {
    let picked = |test: &&dyn Fn(&str) -> bool| {
        Vec::from_iter(target.operation.replies.iter().filter(|reply| test(&reply.status)))
    };
    let replies = tests.iter().map(picked).find(|replies| !replies.is_empty()).unwrap_or_default();
    // Many specs leave a body out. Only beside one that is described does that mean that there is none.
    if replies.iter().all(|reply| reply.content.is_empty()) {
        return Shape::unknown();
    }
    let body = |reply: &'a Reply| {
        let json = reply.content.iter().filter(|media| may_be_json(&media.media_type));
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

fn may_be_json(media_type: &str) -> bool {
    let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    ["/json", "+json", "/*"].iter().any(|ending| essence.ends_with(ending))
}
