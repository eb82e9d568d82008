//! What is known about a package besides its text.

use domain::evidence::{AccessKind, Agreement, Fact as Logged, Masked, Package, Provenance, Stage};
use engine::prompt::Ruling;
use leptos::prelude::*;
use server::shared::{LoggedAct, PackageRow};

use super::labels::{AgreementBadge, Caveats, Decision, StageBadge, ruling_words};
use crate::components::numbers::{FigureList, UNKNOWN, grouped};
use crate::components::{Badge, Card, Fact, Field, Hash, PostForm, StateBadge, Time, scope_name};
use crate::links::{self, href, with_query};

const READS_SHOWN: usize = 10;

#[component]
pub fn Outcome(package: Package) -> impl IntoView {
    let (outcome, usage) = (&package.outcome, package.outcome.usage);
    let known = |value: Option<String>| value.unwrap_or_else(|| UNKNOWN.to_owned());
    let time = |ms: u64| t!("ms-ms", ms = grouped(ms));
    let first = outcome.first_chunk_ms.map(|ms| t!("first-chunk-in", ms = time(ms)));
    let cached = usage.map(|usage| usage.cache_read_tokens).filter(|tokens| *tokens > 0);
    let cached = cached.map(|tokens| t!("from-the-cache", tokens = grouped(tokens)));
    let entries = [
        (t!("latency"), known(outcome.latency_ms.map(time)), first),
        (t!("input-tokens"), known(usage.map(|usage| grouped(usage.input_tokens))), cached),
        (t!("output-tokens"), known(usage.map(|usage| grouped(usage.output_tokens))), None),
        (t!("providers-status"), known(outcome.status.map(|status| status.to_string())), None),
    ];
    view! { <section class="card" aria-label=t!("figures")><FigureList entries /></section> }
}

#[component]
pub fn RequestCard(package: Package) -> impl IntoView {
    let Package { subject, provenance, outcome, masked, .. } = package;
    let masked = masked.map(|it| view! { <MaskedParts masked=it /> });
    let witness = match provenance {
        Provenance::Observed => t!("promptgate-which-made-the-call"),
        Provenance::Reported => t!("the-application-which-says-that"),
    };
    let event = subject.event;
    let ids = [
        (t!("request"), Some("request"), Some(subject.request_key)),
        (t!("correlation"), Some("request"), event.correlation_id),
        (t!("event"), None, event.id),
        (t!("user"), Some("userId"), event.user_id),
        (t!("tenant"), Some("tenantId"), event.tenant_id),
        (t!("session"), None, event.session_id),
        (t!("resource"), None, event.resource_uri),
        (t!("resource-id"), None, event.resource_id),
    ];
    let id = |(name, field, id): (&'static str, Option<&str>, Option<String>)| {
        let id = id?;
        let search = field.map(|field| href(&with_query("/evidence", [(field, &id)])));
        let value = match search {
            Some(search) => view! { <a href=search>{id}</a> }.into_any(),
            None => id.into_any(),
        };
        Some(view! { <Fact name>{value}</Fact> })
    };
    view! {
        <Card title=t!("request")>
            <dl class="facts">
                <Fact name=t!("when")><Time at=subject.captured_at /></Fact>
                <Fact name=t!("decision")><Decision text=outcome.decision /></Fact>
                {outcome.minimum_action.map(|ruling| view! { <MinimumAction ruling /> })}
                <Fact name=t!("witness")>{witness}</Fact>
                <Fact name=t!("scope")>{scope_name(&subject.registry_scope)}</Fact>
                {ids.map(id)}
                {masked}
            </dl>
        </Card>
    }
}

#[component]
fn MaskedParts(masked: Masked) -> impl IntoView {
    let Masked { input, request, answer, answer_text, retry_request, retry_answer, .. } = masked;
    let parts = [
        ("input", input),
        ("request", request),
        ("answer", answer.or(answer_text)),
        ("retry", retry_request.or(retry_answer)),
    ];
    let changed: Vec<&str> =
        parts.iter().filter(|(_, hash)| hash.is_some()).map(|(name, _)| *name).collect();
    view! { <Fact name=t!("masked")>{t!("in-the-the-package-keeps", parts = changed.join(", "))}</Fact> }
}

#[component]
fn MinimumAction(ruling: Ruling) -> impl IntoView {
    let (tone, text) = ruling_words(ruling.result);
    view! {
        <Fact name=t!("minimum-action")>
            {ruling.floor} " " <Badge tone text /> <br />
            <small class="muted">{format!("{}: {}", ruling.mode, ruling.rules.join(", "))}</small>
        </Fact>
    }
}

#[component]
pub fn BundleCard(package: Package) -> impl IntoView {
    let bundle = package.descriptor;
    let release =
        links::release(&bundle.registry_scope, &bundle.prompt_key, &bundle.prompt_version);
    let aside = view! { <a href=href(&release)>{t!("open-the-release")}</a> }.into_any();
    let evaluation = bundle.evaluation_baseline_reference.map(|id| {
        let link = href(&links::evaluation(&id));
        view! { <Fact name=t!("evaluation")><a href=link>{id}</a></Fact> }
    });
    let approval = bundle.release_approval_reference;
    let attempts = package.outcome.attempts.into_iter().map(|attempt| {
        let status = attempt.status.map(|status| format!(" ({status})")).unwrap_or_default();
        let how = t!("error-status-after-latency-ms", error = attempt.error, status, latency_ms = attempt.latency_ms);
        view! { <Fact name=t!("tried-before")>{attempt.model} <br /> <small class="muted">{how}</small></Fact> }
    });
    let attempts = attempts.collect_view();
    view! {
        <Card title=t!("bundle") aside>
            <dl class="facts">
                <Fact name=t!("hash")><Hash hash=bundle.prompt_artifact_hash_sha256 copy=true /></Fact>
                <Fact name=t!("state-then")><StateBadge state=bundle.release_status /></Fact>
                {package.model.map(|model| view! { <Fact name=t!("model")>{model}</Fact> })}
                {attempts}
                <Fact name=t!("change")>{bundle.change_summary}</Fact>
                <Fact name=t!("owner")>{bundle.owner}</Fact>
                {approval.map(|id| view! { <Fact name=t!("approval")><code>{id}</code></Fact> })}
                {evaluation}
            </dl>
        </Card>
    }
}

#[component]
pub fn PairCard(package: Package, pair: PackageRow) -> impl IntoView {
    let (own, other) = (&package.descriptor.prompt_version, &pair.prompt_version);
    let (open, base, candidate) = match pair.stage {
        Stage::Shadow => (t!("open-the-shadow"), own, other),
        Stage::Decision => (t!("open-the-live-decision"), other, own),
    };
    let compare = href(&links::compare(&pair.prompt_key, base, candidate));
    let result = Agreement::of(package.columns().decision.as_deref(), pair.decision.as_deref());
    view! {
        <Card title=t!("pair") aside=view! { <AgreementBadge result /> }.into_any()>
            <p class="row">
                <StageBadge stage=pair.stage />
                <strong>{pair.prompt_version.to_string()}</strong>
                <Decision text=pair.decision />
                <Caveats provenance=pair.provenance partial=pair.partial error=pair.error />
            </p>
            <p class="row">
                <a class="button" href=href(&links::package(&pair.package_id))>{open}</a>
                <a class="button" href=compare>{t!("compare-the-versions")}</a>
            </p>
        </Card>
    }
}

#[component]
pub fn Reads(mut reads: Vec<LoggedAct>, exports: Vec<LoggedAct>) -> impl IntoView {
    reads.extend(exports);
    reads.sort_by_key(|act| -act.index);
    if reads.is_empty() {
        let first = t!("nobody-has-opened-it-before");
        return view! { <Card title=t!("read-by")><p class="muted">{first}</p></Card> }.into_any();
    }
    let read = |act: LoggedAct| match act.leaf.fact {
        Logged::Access { actor, action, subject } => {
            let export = (action == AccessKind::Export).then(
                || view! { <small class="muted">{t!("in-an-export-that-may", subject)}</small> },
            );
            Some(
                view! { <li class="row"><span class="muted"><Time at=act.leaf.at /></span> {actor} {export}</li> },
            )
        }
        _ => None,
    };
    let list = move |reads: Vec<LoggedAct>| {
        view! { <ul class="plain">{reads.into_iter().map(read).collect_view()}</ul> }
    };
    let earlier = reads.split_off(reads.len().min(READS_SHOWN));
    let earlier = (!earlier.is_empty())
        .then(|| view! { <details><summary>{t!("earlier")}</summary>{list(earlier)}</details> });
    view! { <Card title=t!("read-by")>{list(reads)} {earlier}</Card> }.into_any()
}

#[component]
pub fn AddToSuite(id: String) -> impl IntoView {
    view! {
        <Card title=t!("make-it-a-test")>
            <p class="muted">
                {t!("the-input-is-copied-into")}
            </p>
            <PostForm path=format!("{}/case", links::package(&id))>
                <Field label=t!("expected-decision") hint=t!("leave-it-empty-if-this")>
                    <input name="expected" />
                </Field>
                <div class="row"><button>{t!("add-to-the-suite")}</button></div>
            </PostForm>
        </Card>
    }
}
