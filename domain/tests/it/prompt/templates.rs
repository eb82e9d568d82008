use domain::{Limits, Object};
use engine::freeze::Library;
use engine::prepare::{PrepareError, prepare};
use engine::prompt::{Syntax, Template, TemplateError};
use serde_json::{Value, json};

use crate::support::*;

fn in_syntax(syntax: &str, source: &str, variables: Value) -> Result<String, PrepareError> {
    render(&format!("---\nsyntax: {syntax}\n---\n{source}"), variables)
}

#[test]
fn json_and_variables_share_a_prompt() {
    let source = r#"{"a":{"b":1}} {{x}}"#;
    let template = Template::compile(Syntax::Jinja, source, &Object::new()).unwrap();
    assert_eq!(Vec::from_iter(template.variables()), ["x"]);
    assert_eq!(render(source, json!({ "x": "<&>" })).unwrap(), r#"{"a":{"b":1}} <&>"#);
}

#[test]
fn every_syntax_can_write_literal_braces() {
    for (syntax, source) in [
        ("jinja", "{% raw %}{{ a-b }}{% endraw %}"),
        ("jinja", "{{ '{{' }} a-b }}"),
        ("format", "{{{{ a-b }}}}"),
        ("plain", "{{ a-b }}"),
    ] {
        assert_eq!(in_syntax(syntax, source, json!({})).unwrap(), "{{ a-b }}", "{source}");
    }
}

#[test]
fn text_without_a_tag_renders_as_it_does_after_one() {
    let rendered = |source: &str| {
        let template = Template::compile(Syntax::Jinja, source, &Object::new()).unwrap();
        template.render(&Object::new(), &Limits::default()).unwrap()
    };
    for text in ["", "a", "a\n", "a\n\n", "a\r\nb\r\n", "{a} }} %}", "안녕"] {
        assert_eq!(rendered(text), rendered(&format!("{{{{ '' }}}}{text}")), "{text:?}");
    }
}

#[test]
fn a_value_is_never_read_as_a_template() {
    let variables = json!({ "a": "{{ b }} {b} {% if", "b": "B" });
    for (syntax, source) in [("jinja", "{{ a }}|{{ b }}"), ("format", "{a}|{b}")] {
        assert_eq!(in_syntax(syntax, source, variables.clone()).unwrap(), "{{ b }} {b} {% if|B");
    }
}

#[test]
fn korean_names_and_long_korean_text_work() {
    let text = "가".repeat(20_000);
    for (syntax, field) in [("jinja", "{{질문}}"), ("format", "{질문}")] {
        let rendered = in_syntax(syntax, &format!("{text}{field}"), json!({ "질문": "왜?" }));
        assert_eq!(rendered.unwrap(), format!("{text}왜?"));
    }
}

#[test]
fn format_prints_as_python_does() {
    for (source, value, expected) in [
        ("{x:.1f}", json!(12.345), "12.3"),
        ("{x:.0f}", json!(2.5), "2"),
        ("{x:.0f}", json!(3.5), "4"),
        ("{x:.2f}", json!("7"), "7.00"),
        ("{x:.0%}", json!(0.25), "25%"),
        ("{{{x}}}", json!(1), "{1}"),
        ("{x}", json!(true), "True"),
        ("{x}", json!(null), "None"),
    ] {
        assert_eq!(in_syntax("format", source, json!({ "x": value })).unwrap(), expected);
    }
    let error = in_syntax("format", "{x:.1f}", json!({ "x": "many" })).unwrap_err();
    assert_eq!(error.to_string(), "section system: `x` must be a number");
}

#[test]
fn the_workspace_syntax_applies_unless_the_prompt_names_its_own() {
    let library = Library { syntax: Syntax::Format, ..Library::default() };
    for (text, expected) in [("{x}", "system: 1"), ("---\nsyntax: plain\n---\n{x}", "system: {x}")]
    {
        let bundle = draft(text).freeze(&library, &note("v1")).unwrap();
        let messages = preview(&bundle, json!({ "variables": { "x": 1 } })).unwrap().messages;
        assert_eq!(transcript(&messages), [expected]);
    }
}

#[test]
fn a_broken_template_is_refused_at_freeze_with_file_line_and_column() {
    for (syntax, source, place) in [
        ("jinja", "Hi {{ name", "8:6"),
        ("jinja", "Hi {{ name\nand more, on\nlater lines.", "8:6"),
        ("jinja", "{{ a }}\n안녕 {{ name }", "9:4"),
        ("jinja", "Hi {{ first name }}", "8:6"),
        ("jinja", "Hi {{ first-name }}", "8:6"),
        ("jinja", "Hi {{}}", "8:6"),
        ("jinja", "Hi\n{% include 'other.md' %}", "9:1"),
        ("format", "Hi {name", "8:6"),
        ("format", "Hi\nname}", "9:5"),
        ("format", "Hi {}", "8:6"),
        ("format", "Hi {\"a\": 1}", "8:6"),
    ] {
        let text =
            format!("---\nsyntax: {syntax}\n---\n=== SYSTEM ===\nA\n=== USER ===\n\n  {source}");
        assert_starts(try_freeze(&text).unwrap_err(), &format!("prompts/triage.md:{place}: "));
    }
}

#[test]
fn an_unknown_filter_or_test_is_refused_at_freeze() {
    let error = try_freeze("Hi\n{{ name|uper }}").unwrap_err();
    assert_eq!(error.to_string(), "prompts/triage.md:2:9: there is no filter `uper`");
    let error = try_freeze("{% if n is evn %}x{% endif %}").unwrap_err();
    assert_eq!(error.to_string(), "prompts/triage.md:1:12: there is no test `evn`");
}

#[test]
fn the_axes_are_a_constant_that_no_request_can_replace() {
    let library = Library { axes: Some(typed(json!({ "tone": "calm" }))), ..Library::default() };
    let bundle = draft("{{ axes.tone }}").freeze(&library, &note("v1")).unwrap();
    let preview = preview(&bundle, json!({ "variables": { "axes": { "tone": "rude" } } })).unwrap();
    assert_eq!(transcript(&preview.messages), ["system: calm"]);
    assert_eq!(preview.unused_variables, ["axes"]);
}

#[test]
fn the_size_limit_covers_each_section_and_their_sum() {
    let limits = Limits { rendered_bytes: 10, ..Limits::default() };
    for text in [
        "=== SYSTEM ===\n{{ x }}\n=== USER ===\n{{ x }}",
        "{{ x }}{{ x }}",
        "---\nsyntax: format\n---\n{x}{x}",
    ] {
        let attempt = |x: &str| {
            let input = request(json!({ "variables": { "x": x } })).input;
            prepare(&freeze(text), &input, &limits).err()
        };
        assert_eq!(attempt("12345"), None);
        assert_eq!(attempt("123456"), Some(PrepareError::TooLarge(10)), "{text}");
    }
}

#[test]
fn template_work_is_bounded_even_if_it_prints_nothing() {
    let source = "{% for a in range(n) %}{% for b in range(n) %}{% endfor %}{% endfor %}";
    let template = Template::compile(Syntax::Jinja, source, &Object::new()).unwrap();
    let limits = Limits { template_steps: 500, ..Limits::default() };
    let attempt = |n: u32| template.render(&typed(json!({ "n": n })), &limits);
    assert_eq!(attempt(2), Ok(String::new()));
    assert_eq!(attempt(100), Err(TemplateError::TooCostly(500)));

    let error = render(source, json!({ "n": 10_000 })).unwrap_err();
    assert_eq!(error.code(), "LIMIT_EXCEEDED");
    assert_says(error, "limits.template-steps");
}

/// Each line of the table is a specification, a value, and what CPython 3.11 made of them.
#[test]
fn format_agrees_with_pythons_own_results() {
    let table = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/python-format.jsonl");
    for line in std::fs::read_to_string(table).unwrap().lines() {
        let (spec, value, expected): (String, Value, Option<String>) =
            serde_json::from_str(line).unwrap();
        let template = Template::compile(Syntax::Format, &format!("{{x:{spec}}}"), &Object::new());
        let variables = typed(json!({ "x": value }));
        let printed = template.ok().and_then(|it| it.render(&variables, &Limits::default()).ok());
        assert_eq!(printed, expected, "{line}");
    }
}

#[test]
fn format_takes_fields_conversions_and_widths_from_variables() {
    let variables = json!({ "n": 1234567, "o": { "tags": ["a", "é\n'"] }, "w": 6 });
    let source = "{n:,} {n:+.1f} {o[tags][0]:*>{w}} {o.tags[1]!r} {o.tags[1]!a} {w!s:3}|";
    let expected = r#"1,234,567 +1234567.0 *****a "é\n'" "\xe9\n'" 6  |"#;
    assert_eq!(in_syntax("format", source, variables).unwrap(), expected);
    for hopeless in ["{x:.2d}", "{x:,s}", "{x!r:d}", "{x:99999}"] {
        assert_says(
            try_freeze(&format!("---\nsyntax: format\n---\n{hopeless}")).unwrap_err(),
            hopeless,
        );
    }
}

#[test]
fn jinja_has_pythons_methods() {
    let source = "{% for k, v in o.items() %}{{ k.upper() }}: {{ v.strip().split('-')[0] }}\
        {{ loop.cycle(';', ',') }}{% endfor %}{{ o.get('none', 1) }}\
        {% macro m(a) %}{{ a }}{% endmacro %}{{ m('%s' | format(2)) }}{{ [3] | map('string') | join }}";
    assert_eq!(render(source, json!({ "o": { "size": " M-L" } })).unwrap(), "SIZE: M;123");
}

#[test]
fn a_call_that_can_never_work_is_refused_at_freeze_but_still_compiles() {
    for (call, cause) in [
        ("day.strftime(form)", "there is no method `strftime`"),
        ("items.append(1)", "there is no method `append`"),
        ("len(items)", "there is no function `len`"),
        ("name.upper(1)", "the method `upper` cannot take these arguments"),
        ("name | replace('a')", "the filter `replace` cannot take these arguments"),
        ("'Total: %.2f' % total", "does not format text"),
        ("(name ~ '%s of %s' % (a, b))", "does not format text"),
        ("name.split(',', maxsplit=1)[0]", "by position"),
        ("name.split(sep=mark)", "by position"),
        ("items | map('uper') | list", "uper"),
        ("items | select('evn') | list", "evn"),
        ("items | join(', ', colour='a')", "the filter `join` cannot take these arguments"),
    ] {
        let source = format!("Hi\n__GEODE_PROMPT_CACHE_BOUNDARY__\n{{{{ {call} }}}}");
        let error = try_freeze(&source).map(drop).expect_err(call);
        assert_eq!(error.line, Some(3), "{error}");
        assert_says(error, cause);
        // As it must, for a bundle that is stored already.
        assert!(Template::compile(Syntax::Jinja, &source, &Object::new()).is_ok());
    }
    let entry = "{ name: A, expression: 'len(a)', grade: computed }";
    let drawn =
        format!("---\ndictionary: {{ blocks: [{{ name: B, entries: [{entry}] }}] }}\n---\nHi");
    assert_says(try_freeze(&drawn).unwrap_err(), "there is no function `len`, in `len(a)`");
}

#[test]
fn front_matter_below_a_comment_is_not_sent_as_text() {
    let parse = |text| engine::prompt::PromptFile::parse(text, &Limits::default()).map(drop);
    for text in [
        "# Licence\n\n---\nmodel: a/b\n---\nHi",
        "<!-- a\nb -->\n---\nowner: c\nmodel: a/b\n---\nHi",
    ] {
        assert_starts(parse(text).unwrap_err(), "line 3: the front matter must come first");
    }
    assert_eq!(parse("# Rules\n\n---\nTone: kind\n---\nHi"), Ok(()));
}

#[test]
fn a_code_in_yaml_keeps_its_leading_zero() {
    let read: Value = engine::input::from_yaml("{ zip: 01234, none: 0, half: 0.5 }").unwrap();
    assert_eq!(read, json!({ "zip": "01234", "none": 0, "half": 0.5 }));
}
