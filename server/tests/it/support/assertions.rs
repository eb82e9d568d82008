use serde_json::Value;

/// Asserts that every field of `expected`, at any depth, has that value. Others are ignored.
#[track_caller]
pub fn assert_fields(actual: &Value, expected: Value) {
    assert_eq!(only_fields_of(&expected, actual), expected, "in {actual:#}");
}

fn only_fields_of(shape: &Value, actual: &Value) -> Value {
    match (shape, actual) {
        (Value::Object(shape), Value::Object(fields)) => shape
            .iter()
            .filter_map(|(name, shape)| Some((name, only_fields_of(shape, fields.get(name)?))))
            .collect(),
        (Value::Array(shapes), Value::Array(items)) if shapes.len() == items.len() => {
            shapes.iter().zip(items).map(|(shape, item)| only_fields_of(shape, item)).collect()
        }
        _ => actual.clone(),
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
