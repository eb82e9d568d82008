//! `promptgate demo`: an ordinary server on an ordinary workspace, with the first steps done.

mod client;
mod help;
mod people;
mod script;
mod security;
mod stand_in;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::Args;
use domain::PromptKey;
use domain::push::Push;
use domain::release::TransitionRequest;
use engine::freeze::FreezeNote;
use engine::registry::State;
use reqwest::Url;
use server::platform::private;
use server::platform::settings::{FILE_NAME, Sources};
use server::{Clock, Node};

use crate::commands::bundle::FreezeInputs;
use crate::commands::serve::{ReadyServer, bind};
use crate::failure::{Failure, Result};
use crate::output::say;
use crate::sample;
use crate::workspace::Workspace;
use client::DemoClient;
use people::People;

const KEY: &str = "triage";
const PROMPT: &str = "prompts/triage.md";
/// Marks the folder as a demo's, and holds the model that its bundles were frozen for.
const MARK: &str = "data/demo-model";

#[derive(Args)]
pub struct Demo {
    /// The demo's folder. Starting it there again carries on where it stopped
    #[arg(long, value_name = "FOLDER", default_value = "promptgate-demo")]
    dir: PathBuf,
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// An OpenAI-compatible server, in place of the stand-in
    #[arg(long, value_name = "URL", requires = "model")]
    provider_url: Option<Url>,
    /// That provider's id for the model
    #[arg(long, value_name = "ID", requires = "provider_url")]
    model: Option<String>,
    /// The variable that holds that provider's API key
    #[arg(long, value_name = "NAME", requires = "provider_url")]
    api_key_env: Option<String>,
}

impl Demo {
    pub async fn run(self) -> Result {
        let listener = bind(self.listen).await?;
        let (provider, url, id, label) = match self.provider_url.clone().zip(self.model.as_deref())
        {
            Some((url, id)) => ("local", url, id, None),
            None => {
                let url = stand_in::start().await?;
                (stand_in::PROVIDER, url, stand_in::MODEL, Some(stand_in::LABEL))
            }
        };
        let (model, key_env) = (format!("{provider}/{id}"), self.api_key_env.as_deref());
        let folder = std::path::absolute(&self.dir)?;
        claim(&folder, &model, &sample::settings(provider, &url, key_env, label))?;

        // These beat the file, which is the user's to edit: the stand-in's port is new each time.
        let flags =
            [("base-url", Some(url.as_str())), ("api-key-env", key_env)].into_iter().filter_map(
                |(key, value)| Some((format!("providers.{provider}.{key}"), value?.into())),
            );
        let sources = Sources { flags: flags.collect(), ..Sources::default() };
        let workspace = Workspace::open(&folder, Some(Path::new(FILE_NAME)), sources)?;
        let key: PromptKey = KEY.parse().map_err(Failure::bad_input)?;
        if !workspace.has(PROMPT) {
            write_prompts(&workspace, &model)?;
            security::write_prompts(&workspace, &model)?;
            help::write_prompts(&workspace, &model)?;
        }

        let server = ReadyServer::start(&workspace, listener).await?;
        let (node, url) = (server.node.clone(), server.url.clone());
        let known = People::read(&workspace)?;
        // A real model may cost money, so it is sent nothing unasked.
        let wants_traffic = known.is_none() && self.model.is_none();
        let people = match known {
            Some(people) => people,
            None => populate(&node, &workspace, &key).await?,
        };
        people.write_environment(&workspace, &url)?;

        let set_up = async {
            if wants_traffic {
                let http =
                    reqwest::Client::builder().no_proxy().build().map_err(Failure::bad_input)?;
                let client = DemoClient {
                    http: &http,
                    url: &url,
                    token: &people.admins[0].token,
                    key: help::KEY,
                };
                help::send_traffic(client).await?;
                security::send_traffic(DemoClient { key: security::KEY, ..client }).await?;
                node.inspector.inspect_backlog().await?;
            }
            self.welcome(&url, &people, &model);
            std::future::pending().await
        };
        tokio::select! {
            exit = server.serve() => exit,
            failure = set_up => failure,
        }
    }

    fn welcome(&self, url: &str, people: &People, model: &str) {
        let caveat =
            if self.model.is_none() { format!(" ({})", stand_in::LABEL) } else { String::new() };
        let others = match self.model {
            None => {
                "v2 of the prompt `help` passed its suite, gave fluent, wrong answers as a canary, and was\n\
                     stopped: see `promptgate quality help`. The inspector has findings on a third prompt."
            }
            Some(_) => "Two more prompts are frozen, but not released.",
        };
        let [admin, reviewer] = &people.admins;
        say!(
            "promptgate is listening on {url}

Model    {model}{caveat}
Admins   {:8} password {}
         {:8} password {}

The prompt `{KEY}` has a live version (v1), a worse one (v2-worse) and a better one (v2-better).
Sign in to the console and release the better one, or open another terminal:

  cd {} && . ./demo.env
  promptgate status
  promptgate eval {KEY} v2-worse
  promptgate eval {KEY} v2-better
  promptgate release {KEY} v2-better --to SHADOW -m \"It passed\"

The README goes on from there.
{others}
Ctrl-C stops the demo.",
            admin.name,
            admin.password,
            reviewer.name,
            reviewer.password,
            people::shell_word(&self.dir.display().to_string()),
        );
    }
}

/// Takes a new or empty folder, or one that a demo with the same model has used.
fn claim(folder: &Path, model: &str, settings: &str) -> Result<()> {
    let occupied = folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
    if occupied && std::fs::read_to_string(folder.join(MARK)).ok().as_deref() != Some(model) {
        let folder = folder.display();
        return Err(Failure::bad_input(format!(
            "{folder} holds other files, or a demo for another model; choose another with --dir"
        )));
    }
    let bare = Workspace::open(folder, None, Sources::default())?;
    std::fs::create_dir_all(folder)?;
    private::folder(&folder.join(private::DATA))?;
    bare.write(MARK, model)?;
    if !bare.has(FILE_NAME) {
        bare.write(FILE_NAME, settings)?;
    }
    Ok(())
}

fn write_prompts(workspace: &Workspace, model: &str) -> Result<()> {
    workspace.write("prompts/suites/triage.jsonl", sample::SUITE)?;
    let versions =
        sample::VERSIONS.map(|(name, why, file)| (name, why, sample::prompt(file, model)));
    freeze_in_turn(workspace, KEY, versions)?;
    Ok(workspace.write(PROMPT, &sample::prompt(sample::DRAFT, model))?)
}

/// Edits and freezes a prompt as a person would have, given each version's name, message and file.
fn freeze_in_turn<'a>(
    workspace: &Workspace,
    key: &str,
    versions: impl IntoIterator<Item = (&'a str, &'a str, String)>,
) -> Result<()> {
    let (key, mut parent) = (key.parse::<PromptKey>().map_err(Failure::bad_input)?, None);
    for (version, message, file) in versions {
        workspace.write(&format!("prompts/{key}.md"), &file)?;
        let note = FreezeNote {
            version: version.parse().map_err(Failure::bad_input)?,
            parent,
            message: message.to_owned(),
            author: "the demo".to_owned(),
            at: Clock::system().now(),
        };
        let FreezeInputs { draft, library, .. } = FreezeInputs::read(workspace, &key)?;
        workspace.write_bundle(&draft.freeze(&library, &note)?)?;
        parent = Some(note.version);
    }
    Ok(())
}

/// Makes the accounts, pushes the suite, and releases the first version through the gate.
async fn populate(node: &Node, workspace: &Workspace, key: &PromptKey) -> Result<People> {
    let people = People::create(node, workspace).await?;
    let admin = people.first_admin();
    node.authoring.push(&admin, Push { bundles: Vec::new(), suites: workspace.suites()? }).await?;
    let live = sample::VERSIONS[0].0.parse().map_err(Failure::bad_input)?;
    let request = TransitionRequest {
        rationale: "The first version".parse()?,
        ..TransitionRequest::new(key.clone(), live, State::Active)
    };
    node.releases.transition(&admin, &request, Default::default(), Default::default()).await?;
    Ok(people)
}
