use std::sync::{Arc, Mutex};

use axum::Router;
use axum::routing::post;
use bytes::Bytes;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, KeyValue};
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use prost::Message as _;
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// An OTLP collector on loopback.
pub struct Collector {
    pub url: String,
    bodies: Arc<Mutex<Vec<Bytes>>>,
}

impl Collector {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let bodies = Arc::<Mutex<Vec<Bytes>>>::default();
        let kept = bodies.clone();
        let keep = post(async move |body: Bytes| kept.lock().unwrap().push(body));
        tokio::spawn(axum::serve(listener, Router::new().route("/v1/traces", keep)).into_future());
        Self { url, bodies }
    }

    pub fn settings(&self) -> String {
        format!("otlp: {{ enabled: true, endpoint: '{}' }}", self.url)
    }

    pub fn decoded(&self) -> Vec<ResourceSpans> {
        let decode = |body: &Bytes| ExportTraceServiceRequest::decode(body.clone()).unwrap();
        self.bodies.lock().unwrap().iter().flat_map(|body| decode(body).resource_spans).collect()
    }

    pub fn spans(&self) -> Vec<Span> {
        let scopes = self.decoded().into_iter().flat_map(|resource| resource.scope_spans);
        scopes.flat_map(|scope| scope.spans).collect()
    }
}

pub fn as_json(attributes: &[KeyValue]) -> Value {
    fn plain(any: &AnyValue) -> Value {
        match any.value.as_ref().unwrap() {
            Any::StringValue(text) => json!(text),
            Any::BoolValue(flag) => json!(flag),
            Any::IntValue(number) => json!(number),
            Any::DoubleValue(number) => json!(number),
            Any::ArrayValue(list) => list.values.iter().map(plain).collect(),
            other => json!(format!("{other:?}")),
        }
    }
    attributes.iter().map(|pair| (&pair.key, plain(pair.value.as_ref().unwrap()))).collect()
}
