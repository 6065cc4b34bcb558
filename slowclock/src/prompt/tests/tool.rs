use isosceles_proto::ToolItem;

use super::*;
use crate::prompt::tool::Tool;

/// The reduced schema, and the tool's line.
fn reduce(schema: impl ToString) -> (Value, String) {
    let item =
        ToolItem { name: "a.b".into(), description: "Does\n it".into(), schema: schema.to_string(), read_only: true };
    let tool = Tool::new(&item);
    (tool.arguments.clone(), tool.line())
}

#[test]
fn only_the_shape_of_the_arguments_is_kept() {
    let (schema, line) = reduce(json!({
        "properties": {
            "path": {"type": "string", "format": "uri", "maxLength": 4000},
            "count": {"anyOf": [{"type": "integer", "multipleOf": 2}, {"type": "null"}]},
            "modes": {"type": "array", "uniqueItems": true, "items": {"allOf": [{"$ref": "#/$defs/mode"}]}},
            "far": {"$ref": "https://example.invalid/schema"},
        },
        "required": ["path"],
        "$defs": {"mode": {"enum": ["a", "b"]}},
    }));
    assert_eq!(line, r#"a.b(path: string, count?: integer|null, modes?: ["a"|"b"], far?: any): Does it"#);
    assert!(!["format", "maxLength", "multipleOf", "unique", "$"].iter().any(|word| schema.to_string().contains(word)));
}

#[test]
fn a_hopeless_schema_allows_any_object() {
    let hopeless = [
        "{".to_owned(),
        "[".repeat(10_000),
        json!({"$ref": "#"}).to_string(),
        json!({"type": "string"}).to_string(),
        json!({"type": "object", "properties": {}}).to_string(),
        json!({"type": "object", "properties": {"$ref": {}}}).to_string(),
        json!({"type": "object", "properties": {"a": {}}, "required": ["b"]}).to_string(),
    ];
    for schema in hopeless {
        assert_eq!(reduce(&schema).0, json!({"type": "object", "additionalProperties": true}), "{schema}");
    }
}

#[test]
fn a_wide_and_cyclic_schema_stays_small() {
    let properties: Value = (0..30).map(|n| (format!("p{n}"), json!({"$ref": "#"}))).collect();
    let (schema, line) = reduce(json!({"type": "object", "properties": properties}));
    assert!(schema.to_string().len() < 48 * 1024 && line.len() < 512, "{}", schema.to_string().len());
}
