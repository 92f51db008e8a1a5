//! The keys of an argument: JSON Schema's keywords and three of our own.

use super::{Key, Kind, MAX_COUNT, Section, TEXTS, key};

pub static ARGUMENT: Section = Section {
    name: "argument",
    place: "an argument",
    about: "An argument that is passed whole, as in `\"{{ $name }}\"`, takes the description of its parameter and must \
            meet the schemas of all its parameters. Keywords given here narrow that.",
    groups: &[
        &[
            key("optional", Kind::Bool, "The caller may leave it out; expressions then see `null`."),
            key("invalid", Kind::Template, "Added to the refusal of a bad value."),
            key("sensitive", Kind::Bool, "Masks the value in logs."),
        ],
        KEYWORDS,
    ],
};

pub static SCHEMA: Section = Section {
    name: "schema",
    place: "a schema",
    about: "A JSON Schema inside an argument. An object with `properties` takes no others unless it says so.",
    groups: &[KEYWORDS],
};

const TYPE: Kind = Kind::Word(&["string", "integer", "number", "boolean", "array", "object", "null"]);
const COUNT: Kind = Kind::Integer(0, MAX_COUNT);
static SCHEMA_OR_BOOL: [Kind; 2] = [Kind::Table(&SCHEMA), Kind::Bool];
static SUBSCHEMA: Kind = Kind::Either(&SCHEMA_OR_BOOL);

static KEYWORDS: &[Key] = &[
    key("description", Kind::Text, "What to pass, for the model."),
    key("title", Kind::Text, "A name for people."),
    key("default", Kind::Any, "On an argument: makes it optional, and is used when it is left out."),
    key("examples", Kind::List(&Kind::Any), "Sample values."),
    key("deprecated", Kind::Bool, "Marks it as on its way out."),
    key("writeOnly", Kind::Bool, "Marks it as a secret, which logs mask."),
    key("type", Kind::Either(&[TYPE, Kind::List(&TYPE)]), "The JSON type or types."),
    key("enum", Kind::List(&Kind::Any), "The only values allowed."),
    key("const", Kind::Any, "The only value allowed."),
    key("minimum", Kind::Number, "The least number."),
    key("maximum", Kind::Number, "The greatest number."),
    key("exclusiveMinimum", Kind::Number, "Numbers must be above this."),
    key("exclusiveMaximum", Kind::Number, "Numbers must be below this."),
    key("multipleOf", Kind::Number, "Numbers must divide by this."),
    key("minLength", COUNT, "The fewest characters."),
    key("maxLength", COUNT, "The most characters."),
    key("pattern", Kind::Text, "An ECMA-262 regular expression that strings must match."),
    key("format", Kind::Text, "Such as `date`, `email` or `uuid`. It is enforced."),
    key("contentEncoding", Kind::Text, "How a string encodes bytes."),
    key("contentMediaType", Kind::Text, "What a string holds."),
    key("items", Kind::Either(&SCHEMA_OR_BOOL), "The schema of a list's elements."),
    key("prefixItems", Kind::List(&SUBSCHEMA), "The schemas of a list's first elements."),
    key("minItems", COUNT, "The fewest elements."),
    key("maxItems", COUNT, "The most elements."),
    key("uniqueItems", Kind::Bool, "No element may repeat."),
    key("contains", Kind::Either(&SCHEMA_OR_BOOL), "A schema that some element must meet."),
    key("minContains", COUNT, "The fewest elements that meet `contains`."),
    key("maxContains", COUNT, "The most elements that meet `contains`."),
    key("properties", Kind::Map(&SUBSCHEMA), "The schemas of an object's fields."),
    key("required", TEXTS, "The fields that an object must have."),
    key("additionalProperties", Kind::Either(&SCHEMA_OR_BOOL), "The schema of any other field."),
    key("patternProperties", Kind::Map(&SUBSCHEMA), "Schemas for the fields whose names match a pattern."),
    key("propertyNames", Kind::Either(&SCHEMA_OR_BOOL), "The schema of the fields' names."),
    key("minProperties", COUNT, "The fewest fields."),
    key("maxProperties", COUNT, "The most fields."),
    key("dependentRequired", Kind::Map(&TEXTS), "The fields that each field needs beside it."),
    key("dependentSchemas", Kind::Map(&SUBSCHEMA), "The schema that the object must meet when it has each field."),
    key("anyOf", Kind::List(&SUBSCHEMA), "At least one of these must hold."),
    key("oneOf", Kind::List(&SUBSCHEMA), "Exactly one of these must hold."),
    key("allOf", Kind::List(&SUBSCHEMA), "All of these must hold."),
    key("not", Kind::Either(&SCHEMA_OR_BOOL), "This must not hold."),
    key("if", Kind::Either(&SCHEMA_OR_BOOL), "Chooses between `then` and `else`."),
    key("then", Kind::Either(&SCHEMA_OR_BOOL), "Must hold when `if` does."),
    key("else", Kind::Either(&SCHEMA_OR_BOOL), "Must hold when `if` does not."),
];
