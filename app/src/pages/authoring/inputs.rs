//! The playground's inputs: what was typed, and what is brought in from a suite or a package.

use domain::evaluation::{Case, Expectation};
use domain::push::PushedSuite;
use engine::input::from_fields;
use engine::prepare::prepare;
use server::features::authoring::Candidate;
use server::{Error, Result};

use crate::cards::input::InputForm;
use crate::page::Page;

pub const MOST_INPUTS: usize = 10;

pub fn rows_of(typed: &InputForm) -> Vec<InputForm> {
    let count = typed.get("inputs").parse().unwrap_or(1).clamp(1, MOST_INPUTS);
    (0..count).map(|row| typed.row(row)).collect()
}

/// It takes the place of a last row that is blank.
pub fn add(rows: &mut Vec<InputForm>, row: InputForm) -> Result<()> {
    rows.pop_if(|last| last.is_blank() && !row.is_blank());
    if rows.len() == MOST_INPUTS {
        return Err(Error::invalid(t!("the-playground-takes-inputs-a", most = MOST_INPUTS)));
    }
    rows.push(row);
    Ok(())
}

/// A package's input, or else that of the case with this number. None if neither is named.
pub async fn load(
    page: &Page,
    asked: &Candidate,
    case: &str,
    package: &str,
) -> Result<Option<InputForm>> {
    let (by, id) = (page.viewer()?, package.trim());
    if !id.is_empty() {
        let content = page.node.log.package_to_copy(by, id).await?.package.content;
        let content =
            content.ok_or_else(|| Error::invalid(t!("this-package-keeps-hashes-only")))?;
        return Ok(Some(InputForm::of(from_fields(content.input)?, Some(id.to_owned()))));
    }
    let Ok(number) = case.parse::<usize>() else { return Ok(None) };
    let (bundle, cases) =
        (page.node.authoring.candidate(by, asked).await?, cases(page, asked).await);
    let found = cases
        .get(number.wrapping_sub(1))
        .ok_or_else(|| Error::invalid(t!("the-suite-has-no-case", number)))?;
    Ok(Some(InputForm::of(found.asked_of(&bundle), found.package.clone())))
}

/// None for a prompt that is only a draft so far.
pub async fn cases(page: &Page, asked: &Candidate) -> Vec<Case> {
    let suite = async { page.node.prompts.suite(page.viewer()?, &asked.prompt_key).await }.await;
    suite.ok().and_then(|suite| suite.cases).unwrap_or_default()
}

pub async fn save_case(page: &Page, asked: &Candidate, typed: &InputForm) -> Result<PushedSuite> {
    let by = page.viewer()?;
    let input = typed.row(typed.get("which").parse().unwrap_or(0));
    let bundle = page.node.authoring.candidate(by, asked).await?;
    prepare(&bundle, &input.input()?, &page.node.settings.limits)?;
    let expected = Some(typed.get("expected").trim().to_owned()).filter(|text| !text.is_empty());
    let expected = expected.ok_or_else(|| Error::invalid(t!("expected-answer-say-what-a")))?;
    let expect = match typed.get("check") {
        "contains" => Expectation { contains: Some(expected), ..Expectation::default() },
        "regex" => Expectation { regex: Some(expected), ..Expectation::default() },
        _ => Expectation::equals(&expected),
    };
    page.node.evaluations.add_cases(by, &asked.prompt_key, vec![input.case(expect)?]).await
}
