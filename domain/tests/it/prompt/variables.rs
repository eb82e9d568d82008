use engine::prepare::PrepareError;
use serde_json::json;

use crate::support::*;

fn missing(name: &str) -> Result<String, PrepareError> {
    Err(PrepareError::MissingVariables { missing: vec![name.into()], unused: Vec::new() })
}

#[test]
fn a_misspelt_variable_is_named_as_missing_and_as_unused() {
    for text in ["Hi {{name}}", "---\nsyntax: format\n---\nHi {name}"] {
        let error = render(text, json!({ "nmae": "A" })).unwrap_err();
        assert_eq!(error.code(), "MISSING_VARIABLE");
        assert_eq!(error.to_string(), "missing variable `name`; given but not used: `nmae`");
    }
}

#[test]
fn one_error_lists_what_every_section_misses() {
    let error = render("=== SYSTEM ===\n{{ b }}\n=== USER ===\n{{ a }}", json!({})).unwrap_err();
    assert_eq!(error.to_string(), "missing variable `a`, `b`");
}

#[test]
fn a_spare_variable_is_allowed_and_reported() {
    let preview = preview(&freeze("{{ a }}"), json!({ "variables": { "a": 1, "b": 2 } })).unwrap();
    assert_eq!(transcript(&preview.messages), ["system: 1"]);
    assert_eq!(preview.unused_variables, ["b"]);
}

#[test]
fn a_missing_variable_never_renders_silently() {
    let sources = [
        "{{ x }}",
        "{{ x|tojson }}",
        "{{ x|pprint }}",
        "{{ x|length }}",
        "{{ x|upper }}",
        "{{ x|join(', ') }}",
        "{{ x == 1 }}",
        "{{ x > 1 }}",
        "{{ 1 in x }}",
        "{{ 'a' ~ x }}",
        "{{ x.field }}",
        "{{ x[:3] }}",
        "{{ [x] }}",
        "{{ {'a': x}|tojson }}",
        "{{ x is none }}",
        "{{ x is string }}",
        "{% if x %}a{% endif %}",
        "{% for item in x %}a{% endfor %}",
        "{% set y = x %}{{ y|tojson }}",
        "{% macro m() %}{{ x|tojson }}{% endmacro %}{{ m() }}",
        "Here x is defined as {{ x|tojson }}",
        "{# x|default #}{{ x|tojson }}",
        "{{ {}.x|default(1) }}{{ x|tojson }}",
    ];
    let silent: Vec<_> = sources
        .into_iter()
        .map(|source| (source, render(source, json!({}))))
        .filter(|(_, outcome)| *outcome != missing("x"))
        .collect();
    assert_eq!(silent, []);
}

#[test]
fn a_missing_field_is_an_error() {
    for source in ["{{ order.total }}", "{{ order.total|tojson }}"] {
        let error = render(source, json!({ "order": { "id": 1 } })).unwrap_err();
        assert_eq!(error.code(), "RENDER_FAILED");
        assert_says(error, "undefined value, at `");
    }
}

#[test]
fn a_guarded_variable_may_be_left_out() {
    for source in [
        "{{ x|default('none') }}",
        "{{ x | d('none') }}",
        "{{ x if x is defined else 'none' }}",
        "{% if x is not defined %}none{% else %}{{ x }}{% endif %}",
        "{% if x is undefined %}none{% else %}{{ x }}{% endif %}",
        "{% set x = x|default('none') %}{{ x }}",
    ] {
        assert_eq!(render(source, json!({})).unwrap(), "none", "{source}");
        assert_eq!(render(source, json!({ "x": "given" })).unwrap(), "given", "{source}");
    }
}

#[test]
fn a_branch_that_is_not_taken_needs_no_variables() {
    let source = "Hi{% if member %} {{ tier }}{% endif %}";
    assert_eq!(render(source, json!({ "member": false })).unwrap(), "Hi");
    assert_eq!(render(source, json!({ "member": true })), missing("tier"));
}

#[test]
fn a_variable_is_found_wherever_a_template_reads_it() {
    for (source, expected) in [
        ("{{ x[:3] }}", " ab"),
        ("{% set x = x|trim %}{{ x }}", "abc"),
        ("{% with x = x|trim %}{{ x }}{% endwith %}", "abc"),
        ("{% filter replace('-', x) %}1-2{% endfilter %}", "1 abc2"),
        ("{% macro m() %}{{ x[1:] }}{% endmacro %}{{ m() }}", "abc"),
        ("{{ {'x': x}|tojson(indent=1) }}", "{\n \"x\": \" abc\"\n}"),
    ] {
        let preview = preview(&freeze(source), json!({ "variables": { "x": " abc" } })).unwrap();
        assert_eq!(preview.messages[0].text(), expected);
        assert_eq!(preview.unused_variables, [""; 0], "{source}");
    }
}

#[test]
fn names_that_a_template_binds_itself_are_not_asked_for() {
    let source = "{% macro m(a) %}{{ a[:1] }}{{ caller() }}{% endmacro %}{% set n = 2 %}\
        {% for i in range(n) %}{{ loop.index }}{% call m('yz') %}{{ x }}{% endcall %}{% endfor %}";
    assert_eq!(render(source, json!({ "x": "!" })).unwrap(), "1y!2y!");
    assert_eq!(render(source, json!({})), missing("x"));
}

#[test]
fn a_built_in_function_does_not_stand_in_for_a_variable_of_its_name() {
    for name in ["namespace", "range", "debug", "dict"] {
        let source = format!("{{{{ {name} }}}}");
        assert_eq!(render(&source, json!({ name: "given" })).unwrap(), "given");
        assert_eq!(render(&source, json!({})), missing(name));
    }
    assert_eq!(render("{{ namespace|default('main') }}", json!({})).unwrap(), "main");
}
