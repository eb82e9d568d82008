//! Going through pairs blind, in a terminal.

use std::io::IsTerminal as _;

use clap::Args;
use domain::push::PushedSuite;
use domain::{PromptKey, Version};
use server::features::evaluation::CaseFromPackage;
use server::features::quality::{
    BlindPair, Review, ReviewChoice, ReviewQuery, ReviewQueue, ReviewReceipt,
};

use crate::client::Client;
use crate::failure::{Exit, Result};
use crate::options::Options;
use crate::output::{self, say};

const KEYS: &str = "a or b: that one is better; g: both are good; n: neither; s: skip; q: quit";

#[derive(Args)]
pub struct ReviewPairs {
    /// The prompt
    key: PromptKey,
    /// Only the pairs of this candidate
    version: Option<Version>,
}

impl ReviewPairs {
    pub async fn run(self, options: &Options) -> Result {
        let client = options.client()?;
        let mut asked = ReviewQuery { prompt_key: self.key, prompt_version: self.version, skip: 0 };
        let mut good = None;
        loop {
            let queue = client.get("/quality/reviews/next", &asked).await?.print(options, show);
            if queue.next.is_none() && good.is_none() {
                return Ok(Exit::Done);
            }
            let case = if good.is_some() { "; c: make the last pair a case" } else { "" };
            output::note(format!("{KEYS}{case}"));
            let choice = match read_key()? {
                None | Some('q') => return Ok(Exit::Done),
                Some('a') => ReviewChoice::A,
                Some('b') => ReviewChoice::B,
                Some('g') => ReviewChoice::Both,
                Some('n') => ReviewChoice::Neither,
                Some(other) => {
                    asked.skip += usize::from(other == 's');
                    if let Some(package) = good.take_if(|_| other == 'c') {
                        make_case(&client, package).await?;
                    }
                    continue;
                }
            };
            let Some(BlindPair { pair_id, .. }) = queue.next else { return Ok(Exit::Done) };
            let receipt: ReviewReceipt =
                client.post("/quality/reviews", &Review { pair_id, choice }).await?.value;
            good = receipt.package_id;
        }
    }
}

fn show(ReviewQueue { waiting, differing, next }: &ReviewQueue) {
    match next {
        None => output::line("No pair is left to review."),
        Some(BlindPair { input, a, b, .. }) => {
            say!(
                "\n{waiting} pairs wait, {differing} of them differing.\n\n{input}\n\nA: {a}\n\nB: {b}\n"
            );
        }
    }
}

/// One key from a terminal, or one line from a pipe. None at the end of the input.
fn read_key() -> Result<Option<char>> {
    let mut line = String::new();
    if std::io::stdin().is_terminal() {
        line.push(console::Term::stderr().read_char()?);
    } else if std::io::stdin().read_line(&mut line)? == 0 {
        return Ok(None);
    }
    Ok(Some(line.trim().chars().next().map_or(' ', |key| key.to_ascii_lowercase())))
}

async fn make_case(client: &Client, package: String) -> Result<()> {
    let how = CaseFromPackage { in_substance: true, ..CaseFromPackage::default() };
    let suite: PushedSuite =
        client.post(&format!("/evidence/packages/{package}/case"), &how).await?.value;
    output::note(format!(
        "The suite has {} cases. `promptgate pull` fetches it.",
        suite.case_count
    ));
    Ok(())
}
