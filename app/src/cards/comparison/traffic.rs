use domain::Version;
use domain::quality::PairScore;
use leptos::prelude::*;
use server::features::evaluation::{DEFAULT_REPLAYED, MOST_REPLAYED};
use server::store::{Cases, ComparisonQuery, DecisionChange, MeanCost, Pair, StageOutcome};

use crate::cards::evidence::{AgreementBadge, Decision, StageBadge};
use crate::cards::quality::spelt;
use crate::components::numbers::{FigureList, UNKNOWN, counted, grouped, percent};
use crate::components::{Badge, Card, Empty, Notice, PostForm, Table, Time, Tone};
use crate::links::{self, href, with_query};

#[component]
pub fn Summary(cases: Cases, changed: usize, elements: usize) -> impl IntoView {
    let Cases { shadows, paired, changed: differing, not_comparable, .. } = cases;
    let compared = paired - not_comparable;
    let share = percent(differing as f64 / compared as f64);
    let share = (compared > 0)
        .then(|| t!("share-of-compared-comparable", share, compared = counted(compared)));
    let entries = [
        (t!("elements-changed"), changed.to_string(), Some(t!("of-elements", elements))),
        (t!("shadow-runs"), counted(shadows), Some(t!("of-the-candidate").to_owned())),
        (t!("paired"), counted(paired), Some(t!("with-the-bases-answer").to_owned())),
        (t!("disagreements"), counted(differing), share),
        (
            t!("not-comparable"),
            counted(not_comparable),
            Some(t!("a-side-has-no-decision").to_owned()),
        ),
    ];
    view! { <section class="card" aria-label=t!("summary")><FigureList entries /></section> }
}

#[component]
pub fn Outcomes(outcomes: Vec<StageOutcome>, costs: Vec<MeanCost>) -> impl IntoView {
    let group = |cost: &MeanCost| {
        let own = outcomes.iter().filter(|outcome| {
            outcome.stage == cost.stage && outcome.bundle_version == cost.bundle_version
        });
        let rest = cost.packages - own.clone().map(|outcome| outcome.packages).sum::<i64>();
        let bar = |name: AnyView, packages: i64| {
            let share = percent(packages as f64 / cost.packages as f64);
            view! {
                <li>
                    <span>{name}</span>
                    <progress max=cost.packages value=packages aria-hidden="true" />
                    <span>{counted(packages)}</span>
                    <small class="muted">{share}</small>
                </li>
            }
        };
        let bars = own.map(|outcome| {
            let text = t!("inspector-failed-failed", failed = counted(outcome.failed));
            let failed = (outcome.failed > 0).then(|| view! { " " <Badge tone=Tone::Bad text /> });
            let name = view! { <Decision text=outcome.action.clone() /> {failed} };
            bar(name.into_any(), outcome.packages)
        });
        let others = (rest > 0).then(|| bar(t!("all-others").into_any(), rest));
        view! {
            <h3 class="row label">
                {cost.bundle_version.to_string()} <StageBadge stage=cost.stage />
            </h3>
            <ul class="bars">{bars.collect_view()} {others}</ul>
        }
    };
    let groups = costs.iter().map(group).collect_view().into_any();
    view! { <Card title=t!("outcomes-by-stage")>{groups}</Card> }
}

#[component]
pub fn Costs(costs: Vec<MeanCost>) -> impl IntoView {
    let mean = |mean: Option<f64>, unit: &str| {
        mean.map_or(UNKNOWN.to_owned(), |mean| format!("{}{unit}", grouped(mean.round() as u64)))
    };
    let row = |cost: MeanCost| {
        view! {
            <tr>
                <th scope="row">
                    {cost.bundle_version.to_string()} " " <StageBadge stage=cost.stage />
                </th>
                <td data-label=t!("packages")>{counted(cost.packages)}</td>
                <td data-label=t!("latency")>{mean(cost.latency_ms, t!("ms"))}</td>
                <td data-label=t!("tokens-in")>{mean(cost.input_tokens, "")}</td>
                <td data-label=t!("tokens-out")>{mean(cost.output_tokens, "")}</td>
            </tr>
        }
    };
    let columns = [t!("version"), t!("packages"), t!("latency"), t!("tokens-in"), t!("tokens-out")];
    let rows = costs.into_iter().map(row).collect_view();
    view! {
        <Card title=t!("mean-latency-and-tokens")>
            <Table columns cards=true>{rows}</Table>
        </Card>
    }
}

#[component]
pub fn Pairs(cases: Cases, base: Version, candidate: Version) -> impl IntoView {
    if cases.pairs.is_empty() {
        let next = match cases.shadows {
            0 => t!("replay-the-period-or-let", candidate, base),
            _ => t!("has-no-sealed-decision-on", base, candidate),
        };
        return view! {
            <Card title=t!("pairs")>
                <Empty title=t!("no-pairs-in-this-period")>{next}</Empty>
            </Card>
        }
        .into_any();
    }
    let shown =
        t!("of-disagreements-first", pairs = cases.pairs.len(), paired = counted(cases.paired));
    let aside = view! { <small class="muted">{shown}</small> }.into_any();
    let change = |change: DecisionChange| {
        view! {
            <li class="row">
                <Decision text=change.decision_action /> "→"
                <Decision text=change.shadow_action />
                <span class="muted">{format!("× {}", counted(change.requests))}</span>
            </li>
        }
    };
    let none_compares = (cases.not_comparable == cases.paired).then(|| {
        let why = t!("no-pair-has-a-decision");
        Notice::new(Tone::Warning, why).view()
    });
    let changes = cases.changes.into_iter().map(change).collect_view();
    let rows = cases.pairs.into_iter().map(|pair| view! { <Row pair /> }).collect_view();
    view! {
        <Card title=t!("pairs") aside>
            {none_compares}
            {(cases.changed > 0).then(|| view! { <ul class="shifts">{changes}</ul> })}
            <Table columns=[t!("when"), t!("result"), t!("base"), t!("candidate")] cards=true>{rows}</Table>
        </Card>
    }
    .into_any()
}

#[component]
fn Row(pair: Pair) -> impl IntoView {
    let side = |id: String, version: Version, text: Option<String>| {
        view! {
            <a class="answer" href=href(&links::package(&id))>
                <span>{format!("{version}:")}</span> " " <Decision text />
            </a>
        }
    };
    let scores = |value: fn(&PairScore) -> f64| {
        let each = pair.scores.iter().map(|it| format!("{} {}", it.name, spelt(value(it))));
        each.reduce(|all, next| format!("{all}, {next}"))
            .map(|all| view! { <div><small class="muted">{all}</small></div> })
    };
    let live = side(pair.decision_package_id, pair.decision_bundle_version, pair.decision_action);
    let shadow = side(pair.shadow_package_id, pair.shadow_bundle_version, pair.shadow_action);
    view! {
        <tr>
            <th scope="row"><Time at=pair.captured_at /></th>
            <td data-label=t!("result")><AgreementBadge result=pair.result /></td>
            <td data-label=t!("base")>{live} {scores(|it| it.base)}</td>
            <td data-label=t!("candidate")>{shadow} {scores(|it| it.candidate)}</td>
        </tr>
    }
}

#[component]
pub fn ReplayForm(asked: ComparisonQuery) -> impl IntoView {
    let text =
        t!("answers-the-requests-that-decided", candidate = asked.candidate, base = asked.base);
    view! {
        <Card title=t!("replay")>
            <p class="muted">{text}</p>
            <PostForm path=with_query("/evaluations/replays", &asked)>
                <div class="row">
                    <button>{t!("replay-this-period")}</button>
                    <label class="inline">
                        {t!("at-most")}
                        <input
                            name="limit"
                            type="number"
                            min="1"
                            max=MOST_REPLAYED
                            value=DEFAULT_REPLAYED
                        />
                    </label>
                </div>
            </PostForm>
        </Card>
    }
}
