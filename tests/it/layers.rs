//! The rules of `docs/architecture.md`, held against the source.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

/// Each crate's modules, lowest first. A module may import only those before it.
const CRATES: [(&str, &str); 5] = [
    (
        "domain/engine/src",
        "limits text input name timestamp digest duration prompt bundle prepare protocol freeze \
         authoring langfuse import registry select",
    ),
    (
        "domain/src",
        "language access usage evidence evaluation inspection push quality release rollout webhook",
    ),
    ("server/src", "platform store shared gateway features shipping api node testing"),
    ("app/src", "islands text assets links fields components page cards pages routes"),
    (
        "src",
        "output workspace failure options report client sample starters commands demo examples cli",
    ),
];

/// No module in one of these folders imports another.
const APART: [(&str, &str); 2] = [("server/src", "features"), ("app/src", "pages")];

/// Each file's module path, and its code without comments and unit tests.
fn modules(root: &str) -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(root);
    let comment = Regex::new(r"(?m)^\s*//.*").unwrap();
    let files = WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let mut module: Vec<String> = name.iter().map(|it| it.display().to_string()).collect();
        module.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
        let text = fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap();
        (module, comment.replace_all(code, "").into_owned())
    };
    files.filter(|file| file.extension().is_some_and(|it| it == "rs")).map(read).collect()
}

/// The paths that a use tree such as `a::{b, c::{d, e}}` stands for.
fn paths(tree: &str) -> Vec<Vec<String>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+|[{},]").unwrap());
    let (mut stems, mut path, mut all) = (vec![Vec::new()], Vec::new(), Vec::new());
    for token in TOKEN.find_iter(tree).map(|it| it.as_str()) {
        match token {
            "{" => stems.push(path.clone()),
            "," | "}" => {
                all.push(path);
                stems.pop_if(|_| token == "}");
                path = stems.last().unwrap().clone();
            }
            word => path.push(word.to_owned()),
        }
    }
    all.push(path);
    all
}

/// What the code names of its own crate, from the crate's root.
fn imports(module: &[String], code: &str) -> Vec<Vec<String>> {
    static OWN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\b(?:crate|super)(?:::\w+)*(?:::\{[^;]*)?").unwrap());
    let absolute = |path: Vec<String>| {
        path.into_iter().fold(module.to_vec(), |mut target, step| {
            match step.as_str() {
                "crate" => target.clear(),
                "super" => drop(target.pop()),
                _ => target.push(step),
            }
            target
        })
    };
    OWN.find_iter(code).flat_map(|tree| paths(tree.as_str())).map(absolute).collect()
}

fn faults(root: &str, modules: &[(Vec<String>, String)]) -> Vec<String> {
    let (_, order) = CRATES.iter().find(|(folder, _)| *folder == root).unwrap();
    let rank = |name: &String| order.split_whitespace().position(|it| it == name);
    // A name that the crate's root passes on counts as one of the module that it comes from.
    let tops = modules.iter().filter(|(module, _)| module.is_empty());
    let passed_on: BTreeMap<String, String> = tops
        .flat_map(|(_, code)| code.split("pub use ").skip(1))
        .flat_map(|rest| paths(rest.split(';').next().unwrap()))
        .filter_map(|path| Some((path.last()?.clone(), path.first()?.clone())))
        .collect();

    let mut found = Vec::new();
    for (module, code) in modules.iter().filter(|(module, _)| !module.is_empty()) {
        let name = format!("{root}/{}", module.join("/"));
        let Some(own) = rank(&module[0]) else {
            found.push(format!("{name} is in no layer; give it its place in CRATES"));
            continue;
        };
        for target in imports(module, code).iter().filter(|target| !target.is_empty()) {
            let layer = rank(&target[0]).or_else(|| rank(passed_on.get(&target[0])?));
            let is_neighbour = APART.contains(&(root, &module[0]))
                && target[0] == module[0]
                && module.get(1).zip(target.get(1)).is_some_and(|(ours, theirs)| ours != theirs);
            if layer > Some(own) || is_neighbour {
                found.push(format!("{name} imports {}", target.join("::")));
            }
        }
    }
    found.dedup();
    found
}

#[test]
fn no_import_points_upward_or_to_another_feature_or_page() {
    let found: Vec<_> = CRATES.iter().flat_map(|(root, _)| faults(root, &modules(root))).collect();
    assert_eq!(found, [""; 0]);
}

#[test]
fn an_upward_import_is_found_however_it_is_spelt() {
    let with = |module: &str, code: &str| {
        let top = (Vec::new(), "pub use node::Node;".to_owned());
        let file = (module.split('/').map(str::to_owned).collect(), code.to_owned());
        faults("server/src", &[top, file])
    };
    for (module, code, target) in [
        ("store/drafts", "use crate::shared::Prompts;", "shared::Prompts"),
        ("store/drafts", "use crate::{platform::{Clock, Error}, api::Routes};", "api::Routes"),
        ("store/drafts", "fn f() { super::super::gateway::call() }", "gateway::call"),
        ("shared", "use crate::Node;", "Node"),
        ("features/usage", "use super::release::Releases;", "features::release::Releases"),
    ] {
        assert_eq!(with(module, code), [format!("server/src/{module} imports {target}")]);
    }
    assert_eq!(with("features/release/queue", "use super::Releases; use crate::store;"), [""; 0]);
}

#[test]
fn all_sql_is_in_the_store() {
    let statement = Regex::new(r#""(SELECT |INSERT INTO|UPDATE \w+ SET|DELETE FROM)"#).unwrap();
    let mut with_sql: Vec<_> = CRATES.iter().flat_map(|(root, _)| modules(root)).collect();
    with_sql.retain(|(_, code)| statement.is_match(code));
    let mut folders: Vec<_> = with_sql.iter().map(|(module, _)| module[0].as_str()).collect();
    folders.sort_unstable();
    folders.dedup();
    assert_eq!(folders, ["store", "testing"]);
}

#[test]
fn a_name_means_one_type() {
    let definition = Regex::new(r"(?m)^(?:pub\S* )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut places: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (module, code) in CRATES.iter().flat_map(|(root, _)| modules(root)) {
        for found in definition.captures_iter(&code).filter(|_| module[0] != "testing") {
            places.entry(found[1].to_owned()).or_default().push(module.join("/"));
        }
    }
    // Each crate with errors of its own has a `Result`, as is the custom.
    places.retain(|name, places| places.len() > 1 && name != "Result");
    assert_eq!(places, BTreeMap::new());
}
