//! Every message that the code names is in every language, with the values that the code gives it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use domain::language::{Catalog, Language};
use regex::Regex;
use walkdir::WalkDir;

const CRATES: [(&str, &str); 2] = [("app", "t"), ("domain", "phrase")];

type Messages = BTreeMap<String, BTreeSet<String>>;

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn source(name: &str, language: Language) -> String {
    fs::read_to_string(folder(name).join(format!("locales/{}.ftl", language.tag()))).unwrap()
}

fn code(name: &str) -> Vec<(PathBuf, String)> {
    let files =
        WalkDir::new(folder(name).join("src")).into_iter().map(|it| it.unwrap().into_path());
    let files = files.filter(|file| file.is_file());
    files.map(|file| (file.clone(), fs::read_to_string(file).unwrap())).collect()
}

/// Each id with its variables.
fn declared(source: &str) -> Messages {
    let (message, variable) =
        (Regex::new(r"(?m)^([a-z][\w-]*) = (.*)$").unwrap(), Regex::new(r"\{ \$(\w+) \}").unwrap());
    let variables = |text: &str| variable.captures_iter(text).map(|it| it[1].to_owned()).collect();
    message.captures_iter(source).map(|it| (it[1].to_owned(), variables(&it[2]))).collect()
}

/// Each use of the macro, with the names that it passes.
fn used(code: &str, name: &str) -> Vec<(String, BTreeSet<String>)> {
    let call = Regex::new(&format!(r#"\b{name}!\(\s*"([^"]*)""#)).unwrap();
    let token = Regex::new(r#""(?:[^"\\]|\\.)*"|'.'|\w+|\S"#).unwrap();
    let one = |found: regex::Captures<'_>| {
        let (mut depth, mut names, mut is_name) = (0, BTreeSet::new(), false);
        for token in token.find_iter(&code[found.get(0).unwrap().end()..]).map(|it| it.as_str()) {
            match token {
                ")" if depth == 0 => break,
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth -= 1,
                _ if is_name => drop(names.insert(token.to_owned())),
                _ => {}
            }
            is_name = depth == 0 && token == ",";
        }
        (found[1].to_owned(), names)
    };
    call.captures_iter(code).map(one).collect()
}

fn faults(used: &[(String, BTreeSet<String>)], source: &str) -> Vec<String> {
    let (declared, catalog) = (declared(source), Catalog::new([source; 2]));
    let mut faults = BTreeSet::new();
    for (id, names) in used {
        match declared.get(id) {
            None => faults.insert(format!("{id} is missing")),
            Some(variables) if variables != names => {
                faults.insert(format!("{id} has other variables"))
            }
            _ if catalog.format(Language::English, id, &[]) == *id
                && source.contains(&format!("\n{id} = {id}\n")) =>
            {
                false
            }
            _ if catalog.format(Language::English, id, &[]) == *id => {
                faults.insert(format!("{id} does not parse"))
            }
            _ => false,
        };
    }
    let unused = declared.keys().filter(|id| used.iter().all(|(used, _)| used != *id));
    faults.into_iter().chain(unused.map(|id| format!("{id} is not used"))).collect()
}

#[test]
fn each_language_has_exactly_the_messages_of_the_code() {
    for (name, call) in CRATES {
        let all: String = code(name).into_iter().map(|(_, code)| code).collect();
        let used = used(&all, call);
        assert!(used.len() > 200);
        for language in Language::ALL {
            assert_eq!(faults(&used, &source(name, language)), [""; 0], "{name}, {language:?}");
        }
    }
}

#[test]
fn a_missing_broken_or_mismatched_translation_is_found() {
    let used = used(r#"t!("one"); t!("two", count = f(a, b), key); t!("three")"#, "t");
    assert_eq!(faults(&used, "one = 1\ntwo = { $key } { $count }\nthree = 3\n"), [""; 0]);
    assert_eq!(
        faults(&used, "two = { $key }\nfour = 4\nthree = {\n"),
        ["one is missing", "three does not parse", "two has other variables", "four is not used"]
    );
}

#[test]
fn no_sentence_is_left_in_english() {
    let (message, words) = (
        Regex::new(r"(?m)^([a-z][\w-]*) = (.*)$").unwrap(),
        Regex::new(r"[a-z]+ [a-z]+ [a-z]+").unwrap(),
    );
    let commands = Regex::new("`[^`]*`").unwrap();
    for (name, _) in CRATES {
        let korean = source(name, Language::Korean);
        let left = message
            .captures_iter(&korean)
            .filter(|it| words.is_match(&commands.replace_all(&it[2], "")));
        let left = left.filter(|it| !it[2].contains(|c| ('가'..='힣').contains(&c)));
        assert_eq!(left.map(|it| it[1].to_owned()).collect::<Vec<_>>(), [""; 0]);
    }
    // Words in a view that do not go through the catalog: an element's text, a title or a label.
    let literal =
        Regex::new(r#"(>\s*|\b(title|label|hint|lead|name|text)=)"[A-Z][a-z]+[ ".]"#).unwrap();
    let untranslated = code("app")
        .into_iter()
        .filter(|(file, code)| !file.ends_with("snippets.rs") && literal.is_match(code));
    assert_eq!(untranslated.map(|(file, _)| file).collect::<Vec<_>>(), Vec::<PathBuf>::new());
}
