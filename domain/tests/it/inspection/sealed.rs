//! Packages as the server would seal them. The benchmark uses this file too.

use std::fs;
use std::path::Path;

use domain::Limits;
use domain::evidence::{Package, SealedRequest, Stage};
use domain::inspection::{Inspection, InspectionInput, inspect};
use engine::bundle::{Bundle, BundleFiles, Registered};
use engine::prepare::{PrepareError, RenderRequest, prepare};
use engine::registry::{Descriptor, Release};
use engine::select::Source;
use serde_json::{Value, json};

fn read(path: &str) -> Option<String> {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).ok()
}

/// A version of `cortex.security-decision`, as this repository has frozen it.
pub fn security(version: &str) -> Bundle {
    let name = format!("cortex.security-decision/{version}");
    let manifest = read(&format!("prompt-bundles/manifests/{name}.json")).unwrap();
    let files = BundleFiles::file_names().filter_map(|file| {
        Some((file.to_owned(), read(&format!("prompt-bundles/content/{name}/{file}"))?))
    });
    Bundle::open(serde_json::from_str(&manifest).unwrap(), &BundleFiles(files.collect())).unwrap()
}

/// The variables of its golden inputs. The first fills every entry.
pub fn security_contexts() -> Vec<Value> {
    let variables = |line| serde_json::from_str::<Value>(line).unwrap()["variables"].take();
    read("prompts/cortex/golden.jsonl").unwrap().lines().map(variables).collect()
}

pub struct Sealed<'a> {
    pub bundle: &'a Bundle,
    pub package: Package,
    messages: Value,
}

impl<'a> Sealed<'a> {
    /// A sound report of what the bundle makes of a render request's fields.
    pub fn of(bundle: &'a Bundle, mut fields: Value, answer: &str) -> Result<Self, PrepareError> {
        fields["promptKey"] = bundle.key().as_str().into();
        let RenderRequest { input, .. } = serde_json::from_value(fields).unwrap();
        let messages = json!(prepare(bundle, &input, &Limits::default())?.messages());
        let subject = SealedRequest {
            request_key: "r1".to_owned(),
            request_id: "req1.r1".to_owned(),
            captured_at: domain::Timestamp::from_micros(0),
            registry_scope: domain::Scope::global(),
            source: Source::Registry,
            event: Default::default(),
        };
        let scope = subject.registry_scope.clone();
        let release = Release::available(scope, bundle.version().clone(), subject.captured_at);
        let registered = Registered::Record(Box::new(bundle.manifest().clone()));
        let mut descriptor = Descriptor::new(&registered, &release, None, None);
        descriptor.release_approval_reference = Some("a decision".to_owned());
        let mut package = Package::begin(subject, Stage::Decision, descriptor);
        let content = package.content_mut();
        content.input = json!(input);
        (content.answer, content.answer_text) = (answer.to_owned(), answer.to_owned());
        let sealed = Self { bundle, package, messages };
        Ok(sealed.sending(sealed.user_text()))
    }

    pub fn user_text(&self) -> &str {
        self.messages[1]["content"].as_str().unwrap()
    }

    /// The same request, from an application that sent this user message instead.
    pub fn sending(&self, text: &str) -> Self {
        let (mut package, mut messages) = (self.package.clone(), self.messages.clone());
        messages[1]["content"] = text.into();
        package.content_mut().request = json!({ "messages": messages }).to_string();
        package.finish(None, false);
        Self { bundle: self.bundle, package, messages }
    }

    pub fn inspect(&self) -> Inspection {
        inspect(&self.case(&Limits::default()))
    }

    pub fn case<'c>(&'c self, limits: &'c Limits) -> InspectionInput<'c> {
        InspectionInput {
            package: Some(&self.package),
            logged: true,
            manifest: Some(self.bundle.manifest()),
            bundle: Some(self.bundle),
            source: None,
            limits,
        }
    }
}
