use std::path::{Path, PathBuf};

use clap::Args;
use domain::InputError;
use engine::freeze::FreezeNote;
use engine::import::{Converted, Models, from_prompty, from_text};
use engine::input::from_fields;
use engine::prompt::Syntax;
use server::Clock;

use super::importer::{ImportOutcome, ImportedPrompt, Importer, ModelFlags};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::workspace::{files_at, read_text};

/// Files that sit at the top of any folder, and are no prompts.
const ABOUT_THE_FOLDER: [&str; 4] = ["readme", "license", "changelog", "contributing"];

#[derive(Args)]
pub struct Folder {
    /// A folder of .md and .txt files, or one such file
    source: PathBuf,
    /// How the files write variables [default: only `{{ name }}` is one; all else is text]
    #[arg(long, value_name = "jinja|format|plain", value_parser = syntax)]
    syntax: Option<Syntax>,
    #[command(flatten)]
    models: ModelFlags,
}

#[derive(Args)]
pub struct Prompty {
    /// A .prompty file, or a folder of them
    source: PathBuf,
    #[command(flatten)]
    models: ModelFlags,
}

fn syntax(name: &str) -> Result<Syntax, InputError> {
    from_fields(serde_json::json!(name.to_lowercase()))
}

impl Folder {
    pub fn run(self, options: &Options) -> Result {
        const JINJA: [&str; 3] = ["j2", "jinja", "jinja2"];
        let convert = |extension: &str, text: &str, models: &Models| {
            let by_name = JINJA.contains(&extension).then_some(Syntax::Jinja);
            from_text(text, self.syntax.or(by_name), models)
        };
        let kinds = [&["md", "markdown", "txt", "text", "prompt"], &JINJA[..]].concat();
        import(&self.source, &kinds, convert, Importer::open(self.models, options)?, options)
    }
}

impl Prompty {
    pub fn run(self, options: &Options) -> Result {
        let importer = Importer::open(self.models, options)?;
        let convert = |_: &str, text: &str, models: &Models| from_prompty(text, models);
        import(&self.source, &["prompty"], convert, importer, options)
    }
}

fn import(
    source: &Path,
    extensions: &[&str],
    convert: impl Fn(&str, &str, &Models) -> Result<Converted, InputError>,
    mut importer: Importer,
    options: &Options,
) -> Result {
    let files = files_at(source).map_err(|error| error.in_file(source.display()))?;
    let split = |name: &'_ str| {
        let (stem, extension) = name.rsplit_once('.')?;
        let extension = extension.to_lowercase();
        extensions.contains(&extension.as_str()).then(|| (stem.to_owned(), extension))
    };
    let stem_of = |name: &'_ str| {
        let (stem, extension) = split(name)?;
        // As in `greeting.md.j2`.
        let stem = split(&stem).map_or(stem, |(inner, _)| inner);
        (!ABOUT_THE_FOLDER.contains(&stem.to_lowercase().as_str())).then_some((stem, extension))
    };
    if !files.iter().any(|(name, _)| stem_of(name).is_some()) {
        let (source, kinds) = (source.display(), extensions.join(", ."));
        return Err(Failure::bad_input(format!("{source} holds no prompt; looked for .{kinds}")));
    }
    let trial = FreezeNote::trial(Clock::system().now())?;
    for (name, path) in &files {
        let Some((stem, extension)) = stem_of(name) else {
            let why = "by its name, it is no prompt".to_owned();
            importer.pass_over(name, ImportOutcome::Skipped, why);
            continue;
        };
        let ready = Importer::key_of(&stem).and_then(|key| {
            let limit = importer.workspace.settings.limits.prompt_file_bytes;
            if path.metadata().is_ok_and(|file| file.len() > limit as u64) {
                let message = format!("it is over {limit} bytes (limits.prompt-file-bytes)");
                return Err(InputError::new(message));
            }
            let Converted { text, notes } =
                convert(&extension, &read_text(path)?, &importer.models)?;
            importer.freeze(&key, &text, &trial)?;
            Ok(ImportedPrompt { key, text, notes, versions: Vec::new() })
        });
        importer.add(name, ready);
    }
    importer.finish(options)
}
