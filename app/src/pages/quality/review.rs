//! One pair after another, by keyboard. Nothing on the page tells which version gave an answer.

use axum::response::Response;
use domain::access::Permission;
use domain::access::Principal;
use domain::push::PushOutcome;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::evaluation::CaseFromPackage;
use server::features::quality::{BlindPair, Review, ReviewQuery, ReviewQueue};
use server::platform::http::{Caller, Form, Query};

use crate::components::numbers::counted;
use crate::components::{Card, Empty, FormOutcome, Heading, Notice, PostForm, Tone, may};
use crate::islands::Shortcuts;
use crate::links::{self, href, with_query};
use crate::page::Page;

const PATH: &str = "/quality/review";
/// The package of the answer that the last review found good.
#[derive(Deserialize)]
pub struct GoodAnswer {
    good: Option<String>,
}

pub async fn show(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<ReviewQuery>,
    Query(GoodAnswer { good }): Query<GoodAnswer>,
) -> Result<Response> {
    show_next(&page, &by, asked, good).await
}

pub async fn judge(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<ReviewQuery>,
    Form(review): Form<Review>,
) -> Result<Response> {
    let reviewed = async {
        page.unless_resumed()?;
        page.node.quality.review_pair(&by, &review).await
    };
    match reviewed.await {
        Ok(receipt) => {
            let good = receipt.package_id.map(|id| format!("&good={id}")).unwrap_or_default();
            Ok(page.redirect(&(with_query(PATH, &asked) + &good)))
        }
        Err(error) => show_next(&page.with_error(&error), &by, asked, None).await,
    }
}

pub async fn make_case(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<ReviewQuery>,
    Form(GoodAnswer { good }): Form<GoodAnswer>,
) -> Result<Response> {
    let (id, how) =
        (good.unwrap_or_default(), CaseFromPackage { in_substance: true, ..Default::default() });
    let done = |text: String| page.saying(Notice::new(Tone::Good, text));
    let page = match page.node.evaluations.add_package_to_suite(&by, &id, how).await {
        Ok(suite) if suite.cases == PushOutcome::Unchanged => {
            done(t!("the-suite-has-this-case").into())
        }
        Ok(suite) => done(t!("the-suite-now-has-cases-so", case_count = suite.case_count)),
        Err(error) => page.with_error(&error),
    };
    show_next(&page, &by, asked, None).await
}

async fn show_next(
    page: &Page,
    by: &Principal,
    asked: ReviewQuery,
    good: Option<String>,
) -> Result<Response> {
    let ReviewQueue { waiting, differing, next } = page.node.quality.next_pair(by, &asked).await?;
    let title = t!("review-prompt-key", prompt_key = asked.prompt_key);
    let lead =
        t!("pairs-wait-the-in-which", waiting = counted(waiting), differing = counted(differing));
    Ok(page.render(&title.clone(), move || {
        let back = href(&links::quality(&asked.prompt_key, &Default::default()));
        let case = good.filter(|_| may(Permission::Edit)).map(|id| view! {
            <PostForm path=with_query("/quality/case", &asked)>
                <input type="hidden" name="good" value=id />
                <div class="row">
                    <span role="status">{t!("your-review-is-saved")}</span>
                    <button aria-keyshortcuts="C">{t!("make-that-pair-a-case")} <Key name="C" /></button>
                </div>
            </PostForm>
        });
        let pair = match next {
            Some(pair) => view! { <Sides pair asked /> }.into_any(),
            None if waiting > 0 => {
                let start = href(&with_query(PATH, ReviewQuery { skip: 0, ..asked }));
                view! { <Empty title=t!("you-have-skipped-the-rest")><a href=start>{t!("start-again")}</a></Empty> }.into_any()
            }
            None => view! { <Empty title=t!("no-pair-waits")>{t!("shadows-canaries-and-replays-make")}</Empty> }.into_any(),
        };
        view! {
            <Heading title lead><a class="button" href=back>{t!("scores-and-agreement")}</a></Heading>
            <FormOutcome />
            <Shortcuts />
            {case} {pair}
        }
    }))
}

#[component]
fn Key(name: &'static str) -> impl IntoView {
    view! { " " <kbd aria-hidden="true">{name}</kbd> }
}

#[component]
fn Sides(pair: BlindPair, asked: ReviewQuery) -> impl IntoView {
    let BlindPair { pair_id, input, a, b } = pair;
    let text = |title: &'static str, text: String| view! { <Card title><p class="said" tabindex="0">{text}</p></Card> };
    // The value that is sent, the button, and its key.
    let choices = [
        ("A", t!("a-is-better"), "A"),
        ("B", t!("b-is-better"), "B"),
        ("BOTH", t!("both-are-good"), "G"),
        ("NEITHER", t!("neither-is"), "N"),
    ];
    let buttons = may(Permission::Edit).then(|| choices.map(|(value, label, key)| {
        view! { <button name="choice" value=value aria-keyshortcuts=key>{label} <Key name=key /></button> }
    }));
    let skip = href(&with_query(
        PATH,
        ReviewQuery { skip: asked.skip.saturating_add(1), ..asked.clone() },
    ));
    view! {
        {text(t!("input"), input)}
        <div class="halves">{text(t!("answer-a"), a)} {text(t!("answer-b"), b)}</div>
        <PostForm path=with_query(PATH, &asked)>
            <input type="hidden" name="pairId" value=pair_id />
            <div class="row">{buttons} <a class="button" href=skip aria-keyshortcuts="S">{t!("skip")} <Key name="S" /></a></div>
        </PostForm>
    }
}
