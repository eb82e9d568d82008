use std::collections::BTreeMap;
use std::sync::OnceLock;

use domain::Object;
use domain::access::Permission;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::operation::Operation;
use super::spec::{Access, Described, RouteSpec};

const SCHEMAS: &str = "/components/schemas";
/// Where the requests' schemas lie until they join the others.
const INPUTS: &str = "/inputs";

const INTRODUCTION: &str = "JSON is camelCase, times are RFC 3339 in UTC, and a list is a named \
    field of an object. An answer may gain fields. The admin routes also answer under \
    `/contexa/admin/api` in place of `/api/v1`.";

/// Is given the routes when they are mounted, and written out when it is first asked for.
#[derive(Default)]
pub struct ApiDocument {
    routes: OnceLock<(Vec<RouteSpec>, String)>,
    written: OnceLock<Value>,
}

impl ApiDocument {
    pub(crate) fn covers(&self, routes: Vec<RouteSpec>, base_path: &str) {
        self.routes.get_or_init(|| (routes, base_path.to_owned()));
    }

    pub fn get(&self) -> &Value {
        match self.routes.get() {
            Some((routes, base_path)) => self.written.get_or_init(|| write(routes, base_path)),
            None => &Value::Null,
        }
    }
}

fn write(routes: &[RouteSpec], base_path: &str) -> Value {
    let at = |path: &'static str| {
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = path.into())
    };
    let mut inputs = at(INPUTS).for_deserialize().into_generator();
    let mut outputs = at(SCHEMAS).for_serialize().into_generator();

    let (mut paths, mut tags) = (json!({}), Vec::new());
    for route in routes {
        let Some(described) = &route.described else { continue };
        let (path, method) = (route.path.replace("{*", "{"), route.method.as_str().to_lowercase());
        let fields = heading(&method, &path, route.access, described);
        let mut operation =
            Operation { path: &path, fields, inputs: &mut inputs, outputs: &mut outputs };
        described.parts.iter().for_each(|describe| describe(&mut operation));
        operation.problem("default");
        paths[&path][method] = operation.fields;
        let tag = json!({ "name": described.tag });
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }

    let mut schemas: BTreeMap<String, Value> = outputs.take_definitions(true).into_iter().collect();
    let mut names = Object::new();
    for (name, schema) in inputs.take_definitions(true) {
        let differs = schemas.get(&name).is_some_and(|output| *output != schema);
        let own = if differs { format!("{name}Input") } else { name.clone() };
        names.insert(format!("#{INPUTS}/{name}"), format!("#{SCHEMAS}/{own}").into());
        schemas.insert(own, schema);
    }
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "promptgate",
            "version": env!("CARGO_PKG_VERSION"),
            "description": INTRODUCTION,
        },
        "servers": [{ "url": if base_path.is_empty() { "/" } else { base_path } }],
        "security": [{ "bearer": [] }],
        "tags": tags,
        "paths": paths,
        "components": {
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer" },
                "basic": { "type": "http", "scheme": "basic", "description": "The token is the password." },
            },
            "schemas": schemas,
        },
    });
    redirect(&mut document, &names);
    document
}

fn heading(method: &str, path: &str, access: Access, described: &Described) -> Value {
    let words = path.trim_start_matches("/api/v1").replace('{', "by-");
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let id: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let mut fields = json!({
        "tags": [described.tag],
        "summary": described.summary,
        "description": match access {
            Access::Public => "Needs no token.",
            Access::Needs(Permission::Read) => "For every role, within its grants.",
            Access::Needs(Permission::Follow) => "For every role, within its grants, or a publish token.",
            Access::Needs(Permission::ReadText) => "For an admin, an auditor, or a grant to read users' text.",
            Access::Needs(Permission::Audit) => "For an admin or an auditor.",
            Access::Needs(Permission::Publish) => "For an editor, a releaser, an admin or a publish token.",
            Access::Needs(Permission::Edit) => "For an editor, a releaser or an admin.",
            Access::Needs(Permission::Release) => "For a releaser or an admin.",
            Access::Needs(Permission::Administer) => "For an admin.",
            Access::Needs(Permission::Serve) => "For a runtime token, or a releaser's or an admin's.",
        },
        "operationId": format!("{method}{id}"),
    });
    if access == Access::Public {
        fields["security"] = json!([]);
    }
    fields
}

fn redirect(value: &mut Value, references: &Object) {
    match value {
        Value::Object(fields) => fields.values_mut().for_each(|it| redirect(it, references)),
        Value::Array(items) => items.iter_mut().for_each(|it| redirect(it, references)),
        Value::String(text) => {
            if let Some(new) = references.get(text.as_str()) {
                *value = new.clone();
            }
        }
        _ => {}
    }
}
