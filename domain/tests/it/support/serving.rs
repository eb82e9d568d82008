use domain::{Limits, Scope, Timestamp, Version};
use engine::bundle::Bundle;
use engine::select::{Context, Deployment, RequestId, RuntimeError, Selector, Signer, Source};
use serde_json::Value;

use super::{World, request};

/// A node's snapshot of a [`World`], and the circumstances of its requests.
pub struct Node {
    pub deployment: Deployment,
    pub scope: Scope,
    pub selector: Selector<'static>,
    pub can_run: fn(&Bundle) -> bool,
    pub signer: Signer,
    pub now: Timestamp,
    pub nonce: String,
}

#[derive(Debug)]
pub struct Served {
    pub version: String,
    pub source: Source,
    pub pin: String,
    pub request_id: String,
    pub claims: RequestId,
    pub passed_over: Option<(Version, String)>,
}

impl Served {
    pub fn choice(&self) -> (&str, Source) {
        (&self.version, self.source)
    }
}

impl World {
    /// Compiles only what [`Deployment::needs`], as a server does.
    pub fn node(&self) -> Node {
        let registry = self.prompt.registry.clone();
        let bundles = Deployment::needs(&registry, self.now)
            .filter_map(|v| Some((v.clone(), self.prompt.bundles[v].bundle()?.clone())))
            .collect();
        Node {
            deployment: Deployment::new(registry, bundles, Vec::new()),
            scope: Scope::global(),
            selector: Selector::Registry,
            can_run: |_| true,
            signer: Signer::new(&[7; 32]),
            now: self.now,
            nonce: "nonce".into(),
        }
    }
}

impl Node {
    pub fn try_serve(&self, fields: Value) -> Result<Served, RuntimeError> {
        let context = Context {
            scope: &self.scope,
            is_open: false,
            selector: self.selector,
            can_run: &self.can_run,
            observed: false,
            signer: &self.signer,
            limits: &Limits::default(),
            now: self.now,
            nonce: &self.nonce,
        };
        let request = request(fields);
        let selected = self.deployment.select(&request, &context)?;
        Ok(Served {
            version: selected.bundle.version().to_string(),
            source: selected.source,
            pin: selected.pin,
            claims: self.signer.open_request(&selected.request_id).unwrap(),
            request_id: selected.request_id,
            passed_over: selected.passed_over,
        })
    }

    pub fn serve(&self, fields: Value) -> Served {
        self.try_serve(fields).unwrap()
    }
}
