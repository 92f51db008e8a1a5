//! Lists resources, and reads them by URI.

use std::time::Duration;

use futures_util::future::join_all;
use rmcp::model::{Resource as Listed, ResourceTemplate};
use serde_json::Map;

use super::{Asking, description, short_name};
use crate::answer::{Attachment, Draft, shorten};
use crate::engine::{Caller, Engine, Entry, Failure, FailureKind};
use crate::plan::{Resource, Tool};
use crate::uri::UriTemplate;
use crate::value::{self, Val};

/// A host waits for the list before it shows any resource.
const LIST_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Readable {
    uri: String,
    template: UriTemplate,
    media_type: Option<String>,
    pub read: Entry,
    list: Option<Entry>,
}

/// What a resource holds.
pub enum Contents {
    Text { media_type: String, text: String },
    Binary(Attachment),
}

impl Readable {
    pub fn new(Resource { uri, media_type, read, list }: Resource) -> Result<Self, String> {
        let template = UriTemplate::new(&uri).map_err(|why| format!("the URI of {} {why}", read.name))?;
        let list = list.map(|list| Entry::new(Tool { timeout: list.timeout.or(Some(LIST_TIMEOUT)), ..list }).1);
        Ok(Self { uri, template, media_type, read: Entry::new(read).1, list })
    }

    fn listed(&self, uri: String, name: &str) -> Listed {
        let mut listed = Listed::new(uri, name);
        listed.mime_type.clone_from(&self.media_type);
        listed
    }

    fn listed_item(&self, item: &Val) -> Result<Listed, Failure> {
        let text = |name: &str| value::field(item, name).filter(|it| !matches!(it, Val::Null)).map(value::to_text);
        let uri = self.template.fill(text).map_err(|variable| {
            Failure::failed(format!("An item in the list of {} has no `{variable}`.", self.read.tool.name))
        })?;
        let mut listed = self.listed(uri.clone(), &text("name").unwrap_or(uri));
        (listed.title, listed.description) = (text("title"), text("description"));
        Ok(listed)
    }

    fn contents(&self, mut draft: Draft) -> Result<(Contents, usize), Failure> {
        let stated = |implied: &str| self.media_type.clone().unwrap_or_else(|| implied.into());
        let is_file = draft.text.is_none() && value::field(&draft.result, "bytes").is_some();
        if is_file && let Some(Attachment { media_type, bytes }) = draft.attachments.pop() {
            let size = bytes.len();
            return Ok((Contents::Binary(Attachment { media_type: stated(&media_type), bytes }), size));
        }
        if draft.text.is_none() && draft.empty.is_none() && matches!(draft.result, Val::Null) {
            let prose = ["The resource does not exist.".to_owned()].into_iter().chain(draft.notes);
            return Err(Failure::new(FailureKind::NotFound, prose.collect::<Vec<_>>().join(" ")));
        }
        draft.text = draft.text.take().or_else(|| value::as_str(&draft.result).map(str::to_owned));
        let (is_empty, is_text) = (draft.empty.is_some(), draft.text.is_some());
        let answer = draft.finish();
        let (media_type, text) = match (is_empty, is_text) {
            (true, _) => ("text/plain".into(), answer.text),
            (_, true) => (stated("text/plain"), answer.text),
            _ => (stated("application/json"), value::to_string(&answer.structured)),
        };
        let size = text.len();
        Ok((Contents::Text { media_type, text }, size))
    }
}

impl Engine {
    fn offered_resources<'e>(&'e self, caller: &'e Caller) -> impl Iterator<Item = &'e Readable> {
        self.provided.resources.iter().filter(|resource| self.is_offered(&resource.read.tool, caller))
    }

    /// A fixed URI wins; then the first template that matches.
    fn resource(&self, uri: &str) -> Option<(&Readable, Vec<(String, String)>)> {
        let matching = self.provided.resources.iter().filter_map(|it| Some((it, it.template.read(uri)?)));
        matching.min_by_key(|(resource, _)| resource.template.required().next().is_some())
    }

    /// The tool that reads this URI, which has its `scopes` and its name in the audit log.
    pub fn resource_tool(&self, uri: &str) -> Option<&Tool> {
        self.resource(uri).map(|(resource, _)| &resource.read.tool)
    }

    pub fn resource_templates(&self, caller: &Caller) -> Vec<ResourceTemplate> {
        let describe = |Readable { uri, media_type, read: Entry { tool, .. }, .. }: &Readable| {
            let mut listed = ResourceTemplate::new(uri, short_name(tool));
            (listed.title, listed.description) = (tool.title.clone(), description(tool));
            listed.mime_type.clone_from(media_type);
            listed
        };
        self.offered_resources(caller).filter(|it| !it.template.variables().is_empty()).map(describe).collect()
    }

    /// Those with a fixed URI, and the items of each `list` that the caller has the scopes to run.
    pub async fn list_resources(&self, asking: Asking<'_>) -> Result<Vec<Listed>, Failure> {
        let lists: Vec<_> = self.offered_resources(asking.caller).map(|it| self.list_one(it, asking)).collect();
        // Each runs to its end even when another fails, or it would leave no line in the audit log.
        let lists = join_all(lists).await.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(lists.into_iter().flatten().collect())
    }

    async fn list_one(&self, resource: &Readable, asking: Asking<'_>) -> Result<Vec<Listed>, Failure> {
        let tool = &resource.read.tool;
        if let Ok(uri) = resource.template.fill(|_| None) {
            let mut listed = resource.listed(uri, short_name(tool));
            (listed.title, listed.description) = (tool.title.clone(), description(tool));
            return Ok(vec![listed]);
        }
        let Some(list) = resource.list.as_ref().filter(|list| asking.caller.require_scopes(&list.tool).is_ok()) else {
            return Ok(Vec::new());
        };
        let items = |draft: Draft, _| {
            let listed: Vec<_> = match &draft.result {
                Val::Null => Vec::new(),
                Val::Arr(items) => items.iter().map(|item| resource.listed_item(item)).collect::<Result<_, _>>()?,
                other => {
                    let kind = value::type_name(other);
                    return Err(Failure::failed(format!("{} must give an array, but gave {kind}.", list.tool.name)));
                }
            };
            let size = listed.iter().map(|item| item.uri.len() + item.name.len()).sum();
            Ok((listed, size))
        };
        self.provide("resources/list", Ok(list), Map::new(), asking, items).await
    }

    pub async fn read_resource(&self, uri: &str, asking: Asking<'_>) -> Result<Contents, Failure> {
        let found = self.resource(uri).filter(|(resource, _)| self.is_offered(&resource.read.tool, asking.caller));
        let Some((resource, values)) = found else {
            let known: Vec<_> = self.offered_resources(asking.caller).map(|it| it.uri.as_str()).take(20).collect();
            let prose = format!("No resource has the URI `{}`. There are: {}.", shorten(uri, 200), known.join(", "));
            let unknown = Err(("resources", Failure::new(FailureKind::NotFound, prose)));
            return self
                .provide("resources/read", unknown, Map::new(), asking, |_, _| unreachable!("nothing is run"))
                .await;
        };
        let given = values.into_iter().map(|(name, text)| (name, text.into())).collect();
        self.provide("resources/read", Ok(&resource.read), given, asking, |draft, _| resource.contents(draft)).await
    }

    pub fn complete_resource(
        &self,
        caller: &Caller,
        template: &str,
        argument: &str,
        typed: &str,
    ) -> Option<Vec<String>> {
        let resource = self.offered_resources(caller).find(|resource| resource.uri == template)?;
        Some(self.complete(&resource.read.tool, argument, typed))
    }
}
