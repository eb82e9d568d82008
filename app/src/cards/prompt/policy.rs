//! The gate's policy, as a form.

use domain::PromptKey;
use domain::access::Permission;
use leptos::prelude::*;

use super::policy_form::PolicyForm;
use crate::components::{Card, Field, ModelInput, PostForm, Select, TextArea, may};
use crate::links;

#[component]
pub fn PolicyCard(key: PromptKey, typed: PolicyForm, providers: Vec<String>) -> impl IntoView {
    let text = |name: &str, label: &'static str, hint: &'static str| {
        let (name, value) = (name.to_owned(), typed.get(name));
        view! { <Field label hint><input name=name value=value /></Field> }.into_any()
    };
    let area = |name: String, label: &'static str| {
        let text = typed.get(&name);
        view! { <Field label><TextArea name text rows=1 /></Field> }.into_any()
    };
    let choice = |name: &str, label: &'static str, options: &[(&'static str, &'static str)]| {
        let (name, chosen, options) = (name.to_owned(), typed.get(name), options.to_vec());
        view! { <Field label><Select name options chosen /></Field> }.into_any()
    };
    // One row more than is filled, for the next.
    let table = |table: &str, row: &dyn Fn(&str) -> Vec<AnyView>| {
        let one =
            |index| view! { <div class="fields entry">{row(&format!("{table}.{index}"))}</div> };
        (0..=typed.rows(table)).map(one).collect_view().into_any()
    };
    let (no, yes) = (("false", t!("no")), ("true", t!("yes")));
    let suite = [
        text("min-cases", t!("fewest-cases"), t!("that-must-have-been-answered")),
        text("min-pass-rate", t!("lowest-pass-rate"), t!("from-0-to-1")),
        text("max-drop", t!("largest-drop"), t!("below-the-live-version-from")),
        text("repeats", t!("repeats"), t!("how-often-each-case-is")),
        text("probes", t!("injection-probes"), t!("the-most-in-one-run")),
        text("required-families", t!("required-families"), t!("with-commas-between")),
        text("max-p95-latency-ms", t!("highest-p95-latency-ms"), t!("empty-for-no-limit")),
        text("max-cost-per-call", t!("highest-cost-of-a-call"), t!("empty-for-no-limit")),
        choice("accept-imported", t!("accept-imported-results"), &[no, yes]),
    ];
    let people = [
        choice("second-approver", t!("a-second-person-approves"), &[no, yes]),
        choice(
            "emergency-waivers",
            t!("emergency-waivers"),
            &[("", t!("unless-a-second-person-approves")), no, yes],
        ),
    ];
    let guard = [
        text("guard.steps", t!("steps"), t!("with-commas-between")),
        choice(
            "guard.promote",
            t!("promotion"),
            &[("manual", t!("by-a-person")), ("auto", t!("by-the-guard"))],
        ),
        choice(
            "guard.assign",
            t!("drawn-into-the-canary"),
            &[
                ("per-requester", t!("each-requester")),
                ("per-session", t!("each-conversation")),
                ("per-request", t!("each-request")),
            ],
        ),
        text("guard.min-samples", t!("samples-for-a-step"), t!("in-each-arm")),
        text("guard.min-time", t!("shortest-step"), t!("such-as-10m")),
        text("guard.deadline", t!("deadline"), t!("a-person-is-asked-after")),
        text("guard.margin", t!("margin"), t!("how-much-more-it-may")),
        text("guard.max-latency-ms", t!("latency-limit-ms"), t!("empty-follows-the-p95-limit")),
    ];
    let (value, judge_parameters) =
        (typed.get("judge.model"), area("judge.parameters".to_owned(), t!("its-parameters-yaml")));
    let sample = [
        text("traffic.sample-percent", t!("sample"), t!("of-the-requests")),
        text(
            "traffic.daily-call-cap",
            t!("daily-cap-model-calls"),
            t!("the-judges-calls-count-too"),
        ),
        text("traffic.min-pairs", t!("fewest-pairs"), t!("on-each-monitor")),
    ];
    let remove = t!("empty-the-whole-row-to");
    let monitors = table("monitors", &|row| {
        vec![
            text(&format!("{row}.name"), t!("monitor"), remove),
            area(format!("{row}.rubric"), t!("rubric-for-the-judge")),
            area(format!("{row}.regex"), t!("pattern-to-match")),
            area(format!("{row}.other"), t!("other-checks-yaml")),
        ]
    });
    let scores = table("scores", &|row| {
        vec![
            text(&format!("{row}.name"), t!("score"), remove),
            text(&format!("{row}.min"), t!("lowest-value"), t!("empty-for-0")),
            text(&format!("{row}.max"), t!("highest-value"), t!("empty-for-1")),
            choice(
                &format!("{row}.better"),
                t!("better-is"),
                &[("higher", t!("higher")), ("lower", t!("lower"))],
            ),
        ]
    });
    let columns = table("columns", &|row| {
        vec![
            text(&format!("{row}.name"), t!("column-in-the-file"), remove),
            text(&format!("{row}.variable"), t!("read-as"), t!("a-variables-name-or-expected")),
        ]
    });
    let may_save = may(Permission::Administer);
    view! {
        <Card title=t!("the-gates-policy")>
            <PostForm path=links::of_prompt("/prompts/policy", &key)>
                <fieldset class="policy" disabled=!may_save>
                    <h3>{t!("what-an-evaluation-must-show")}</h3> <div class="fields">{suite}</div>
                    <h3>{t!("people")}</h3> <div class="fields">{people}</div>
                    <h3>{t!("the-canarys-guard")}</h3> <div class="fields">{guard}</div>
                    <h3>{t!("monitors-on-real-traffic")}</h3>
                    <div class="fields">
                        <Field label=t!("judge") hint=t!("the-model-that-grades-by")><ModelInput name="judge.model" value providers /></Field>
                        {judge_parameters} {sample}
                    </div>
                    {monitors}
                    <h3>{t!("scores-that-applications-report")}</h3> {scores}
                    <h3>{t!("columns-of-an-uploaded-table")}</h3> {columns}
                </fieldset>
                {may_save.then(|| view! { <div class="row"><button class="primary">{t!("save-the-policy")}</button></div> })}
            </PostForm>
        </Card>
    }
}
