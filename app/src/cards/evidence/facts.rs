//! What is known about a package besides its text.

use domain::evidence::{Agreement, Fact as Logged, Masked, Package, Provenance, Stage};
use engine::prompt::Ruling;
use leptos::prelude::*;
use server::shared::{LoggedAct, PackageRow};

use super::labels::{AgreementBadge, Caveats, Decision, StageBadge, ruling_words};
use crate::components::numbers::{FigureList, UNKNOWN, grouped};
use crate::components::{Badge, Card, Fact, Field, Hash, PostForm, StateBadge, Time};
use crate::links::{self, href, with_query};

const READS_SHOWN: usize = 10;

#[component]
pub fn Outcome(package: Package) -> impl IntoView {
    let (outcome, usage) = (&package.outcome, package.outcome.usage);
    let known = |value: Option<String>| value.unwrap_or_else(|| UNKNOWN.to_owned());
    let time = |ms: u64| format!("{} ms", grouped(ms));
    let first = outcome.first_chunk_ms.map(|ms| format!("first chunk in {}", time(ms)));
    let cached = usage.map(|usage| usage.cache_read_tokens).filter(|tokens| *tokens > 0);
    let cached = cached.map(|tokens| format!("{} from the cache", grouped(tokens)));
    let entries = [
        ("Latency", known(outcome.latency_ms.map(time)), first),
        ("Input tokens", known(usage.map(|usage| grouped(usage.input_tokens))), cached),
        ("Output tokens", known(usage.map(|usage| grouped(usage.output_tokens))), None),
        ("Provider's status", known(outcome.status.map(|status| status.to_string())), None),
    ];
    view! { <section class="card" aria-label="Figures"><FigureList entries /></section> }
}

#[component]
pub fn RequestCard(package: Package) -> impl IntoView {
    let Package { subject, provenance, outcome, masked, .. } = package;
    let masked = masked.map(|it| view! { <MaskedParts masked=it /> });
    let witness = match provenance {
        Provenance::Observed => "promptgate, which made the call",
        Provenance::Reported => "The application, which says that it made this call",
    };
    let event = subject.event;
    let ids = [
        ("Request", Some("request"), Some(subject.request_key)),
        ("Correlation", Some("request"), event.correlation_id),
        ("Event", None, event.id),
        ("User", Some("userId"), event.user_id),
        ("Tenant", Some("tenantId"), event.tenant_id),
        ("Session", None, event.session_id),
        ("Resource", None, event.resource_uri),
        ("Resource id", None, event.resource_id),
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
        <Card title="Request">
            <dl class="facts">
                <Fact name="When"><Time at=subject.captured_at /></Fact>
                <Fact name="Decision"><Decision text=outcome.decision /></Fact>
                {outcome.minimum_action.map(|ruling| view! { <MinimumAction ruling /> })}
                <Fact name="Witness">{witness}</Fact>
                <Fact name="Scope">{subject.registry_scope.to_string()}</Fact>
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
    view! { <Fact name="Masked">"In the " {changed.join(", ")} ". The package keeps a salted hash of each original."</Fact> }
}

#[component]
fn MinimumAction(ruling: Ruling) -> impl IntoView {
    let (tone, text) = ruling_words(ruling.result);
    view! {
        <Fact name="Minimum action">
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
    let aside = view! { <a href=href(&release)>"Open the release"</a> }.into_any();
    let evaluation = bundle.evaluation_baseline_reference.map(|id| {
        let link = href(&links::evaluation(&id));
        view! { <Fact name="Evaluation"><a href=link>{id}</a></Fact> }
    });
    let approval = bundle.release_approval_reference;
    let attempts = package.outcome.attempts.into_iter().map(|attempt| {
        let status = attempt.status.map(|status| format!(" ({status})")).unwrap_or_default();
        let how = format!("{}{status} after {} ms", attempt.error, attempt.latency_ms);
        view! { <Fact name="Tried before">{attempt.model} <br /> <small class="muted">{how}</small></Fact> }
    });
    let attempts = attempts.collect_view();
    view! {
        <Card title="Bundle" aside>
            <dl class="facts">
                <Fact name="Hash"><Hash hash=bundle.prompt_artifact_hash_sha256 copy=true /></Fact>
                <Fact name="State then"><StateBadge state=bundle.release_status /></Fact>
                {package.model.map(|model| view! { <Fact name="Model">{model}</Fact> })}
                {attempts}
                <Fact name="Change">{bundle.change_summary}</Fact>
                <Fact name="Owner">{bundle.owner}</Fact>
                {approval.map(|id| view! { <Fact name="Approval"><code>{id}</code></Fact> })}
                {evaluation}
            </dl>
        </Card>
    }
}

#[component]
pub fn PairCard(package: Package, pair: PackageRow) -> impl IntoView {
    let (own, other) = (&package.descriptor.prompt_version, &pair.prompt_version);
    let (open, base, candidate) = match pair.stage {
        Stage::Shadow => ("Open the shadow", own, other),
        Stage::Decision => ("Open the live decision", other, own),
    };
    let compare = href(&links::compare(&pair.prompt_key, base, candidate));
    let result = Agreement::of(package.columns().decision.as_deref(), pair.decision.as_deref());
    view! {
        <Card title="Pair" aside=view! { <AgreementBadge result /> }.into_any()>
            <p class="row">
                <StageBadge stage=pair.stage />
                <strong>{pair.prompt_version.to_string()}</strong>
                <Decision text=pair.decision />
                <Caveats provenance=pair.provenance partial=pair.partial error=pair.error />
            </p>
            <p class="row">
                <a class="button" href=href(&links::package(&pair.package_id))>{open}</a>
                <a class="button" href=compare>"Compare the versions"</a>
            </p>
        </Card>
    }
}

#[component]
pub fn Reads(mut reads: Vec<LoggedAct>) -> impl IntoView {
    if reads.is_empty() {
        let first = "Nobody has opened it before. This read is recorded.";
        return view! { <Card title="Read by"><p class="muted">{first}</p></Card> }.into_any();
    }
    let read = |act: LoggedAct| match act.leaf.fact {
        Logged::Access { actor, .. } => Some(view! {
            <li class="row"><span class="muted"><Time at=act.leaf.at /></span> {actor}</li>
        }),
        _ => None,
    };
    let list = move |reads: Vec<LoggedAct>| {
        view! { <ul class="plain">{reads.into_iter().map(read).collect_view()}</ul> }
    };
    let earlier = reads.split_off(reads.len().min(READS_SHOWN));
    let earlier = (!earlier.is_empty())
        .then(|| view! { <details><summary>"Earlier"</summary>{list(earlier)}</details> });
    view! { <Card title="Read by">{list(reads)} {earlier}</Card> }.into_any()
}

#[component]
pub fn AddToSuite(id: String) -> impl IntoView {
    view! {
        <Card title="Make it a test">
            <p class="muted">
                "The input is copied into the suite, where it stays until its user is erased. Versions \
                 must then be evaluated again, and none may lose this case once the live one passes it."
            </p>
            <PostForm path=format!("{}/case", links::package(&id))>
                <Field label="Expected decision" hint="Leave it empty if this one was right.">
                    <input name="expected" />
                </Field>
                <div class="row"><button>"Add to the suite"</button></div>
            </PostForm>
        </Card>
    }
}
