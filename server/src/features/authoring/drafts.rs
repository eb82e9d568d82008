use std::sync::Arc;

use axum::http::StatusCode;
use domain::access::{Permission, Principal};
use domain::push::Push;
use domain::release::Reason;
use domain::{InputError, Object, PromptKey, Version};
use engine::authoring::{DraftPreview, DraftText, read_sample};
use engine::bundle::{Bundle, Manifest, Registered};
use engine::freeze::{FreezeNote, Library};
use engine::input::blank_as_none;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Authoring;
use crate::platform::{Error, Result, random_secret};
use crate::store::{self, Draft, DraftEdit, Tx};

const FORMAT: u32 = 1;
const LOCK: &str = "drafts";
/// The name of a draft's bundle, in telemetry too.
const UNFROZEN: &str = "draft";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewDraft {
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub parent: Option<Version>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Freeze {
    pub revision: u64,
    pub version: Version,
    pub message: Reason,
}

#[derive(Debug, Clone, Default)]
pub struct DraftCheck {
    pub error: Option<InputError>,
    pub warnings: Vec<InputError>,
    /// None while there is an error.
    pub preview: Option<DraftPreview>,
}

impl DraftEdit {
    pub fn sample(&self) -> Result<Object, InputError> {
        read_sample(&self.sample).map_err(|error| error.in_file("Sample variables"))
    }
}

impl Authoring {
    /// The hundred that were edited last.
    pub async fn drafts(&self, by: &Principal, key: Option<&PromptKey>) -> Result<Vec<Draft>> {
        by.authorize(Permission::Read, key, None)?;
        store::drafts::latest(&mut self.database.read().await?, key, &by.reach(Permission::Read))
            .await
    }

    pub async fn draft(&self, by: &Principal, id: &str) -> Result<Draft> {
        visible_draft(&mut self.database.read().await?, by, id).await
    }

    /// It starts as `typed`, or else as its parent, or else blank.
    pub async fn start_draft(
        &self,
        by: &Principal,
        new: NewDraft,
        typed: Option<DraftEdit>,
    ) -> Result<Draft> {
        let NewDraft { prompt_key, parent } = new;
        by.authorize(Permission::Edit, Some(&prompt_key), None)?;
        let text = match &parent {
            Some(version) => {
                self.prompts.runnable_bundle(&prompt_key, version).await?.draft_text()?
            }
            None => DraftText::blank(),
        };
        let last = DraftEdit {
            revision: 1,
            ..typed.unwrap_or(DraftEdit { text, ..DraftEdit::default() })
        };
        let (updated_by, updated_at) = (by.user.to_string(), self.clock.now());
        let draft_id = format!("DRF-{}", random_secret::<9>());
        let draft =
            Draft { format: FORMAT, draft_id, prompt_key, parent, updated_by, updated_at, last };
        self.check_size(&draft.last)?;
        let mut tx = self.database.write(LOCK).await?;
        store::drafts::put(&mut tx, &draft).await?;
        tx.commit().await.map(|()| draft)
    }

    /// Keeps text with errors too. It is refused if someone else has saved since it was read.
    pub async fn save_draft(&self, by: &Principal, id: &str, edit: DraftEdit) -> Result<Draft> {
        self.check_size(&edit)?;
        let mut tx = self.database.write(LOCK).await?;
        let draft = visible_draft(&mut tx, by, id).await?;
        if edit.writer.is_empty() || edit.writer != draft.last.writer {
            draft.require_revision(edit.revision)?;
        }
        // Or a look at the preview would put everyone else in conflict.
        if (&edit.text, &edit.sample) == (&draft.last.text, &draft.last.sample) {
            return Ok(draft);
        }
        let last = DraftEdit { revision: draft.last.revision + 1, ..edit };
        let draft =
            Draft { updated_by: by.user.to_string(), updated_at: self.clock.now(), last, ..draft };
        store::drafts::put(&mut tx, &draft).await?;
        tx.commit().await.map(|()| draft)
    }

    pub async fn discard_draft(&self, by: &Principal, id: &str, revision: u64) -> Result<Draft> {
        let mut tx = self.database.write(LOCK).await?;
        let draft = visible_draft(&mut tx, by, id).await?;
        draft.require_revision(revision)?;
        store::drafts::remove(&mut tx, &draft).await?;
        tx.commit().await.map(|()| draft)
    }

    pub async fn check_draft(&self, by: &Principal, draft: &Draft) -> Result<DraftCheck> {
        let frozen = draft.freeze(&self.library_of(by, draft).await?, &self.trial_note()?);
        let (bundle, mut warnings) = match frozen {
            Ok(frozen) => frozen,
            Err(error) => return Ok(DraftCheck { error: Some(error), ..DraftCheck::default() }),
        };
        warnings.extend(self.providers.of(&bundle).err().map(InputError::new));
        let sample = draft.last.sample().map_err(|error| warnings.push(error)).unwrap_or_default();
        let preview = Some(bundle.draft_preview(sample, &self.settings.limits));
        Ok(DraftCheck { error: None, warnings, preview })
    }

    /// Registers it as a version, which makes nothing live, and removes the draft.
    pub async fn freeze_draft(&self, by: &Principal, id: &str, asked: Freeze) -> Result<Manifest> {
        let draft = self.draft(by, id).await?;
        draft.require_revision(asked.revision)?;
        if asked.message.as_str().is_empty() {
            return Err(Error::invalid("say what this version changes; the gate asks for it"));
        }
        if self.prompts.bundle(&draft.prompt_key, &asked.version).await.is_ok() {
            let message = format!("{} is taken, and a version never changes", asked.version);
            return Err(Error::conflict("VERSION_CONFLICT", message));
        }
        let note = FreezeNote {
            version: asked.version,
            parent: draft.parent.clone(),
            message: asked.message.as_str().to_owned(),
            author: by.user.to_string(),
            at: self.clock.now(),
        };
        let (bundle, _) = draft.freeze(&self.library_of(by, &draft).await?, &note)?;
        let upload = Registered::Runnable(Arc::new(bundle)).to_upload();
        let manifest = upload.manifest.clone();
        self.push(by, Push { bundles: vec![upload], suites: Vec::new() }).await?;

        // An edit that came in meanwhile keeps the draft.
        let mut tx = self.database.write(LOCK).await?;
        store::drafts::remove(&mut tx, &draft).await?;
        tx.commit().await.map(|()| manifest)
    }

    pub(super) async fn bundle_of(&self, by: &Principal, draft: &Draft) -> Result<Bundle> {
        Ok(draft.freeze(&self.library_of(by, draft).await?, &self.trial_note()?)?.0)
    }

    async fn library_of(&self, by: &Principal, draft: &Draft) -> Result<Library> {
        let mut library = self.settings.library();
        let DraftText { system, user, sections, .. } = &draft.last.text;
        if [system, user, sections].iter().any(|text| text.contains("include")) {
            let known = self.snippets(by).await?.into_iter();
            library.snippets = known.map(|snippet| (snippet.path, snippet.text)).collect();
        }
        if let Some(parent) = &draft.parent {
            let parent = self.prompts.runnable_bundle(&draft.prompt_key, parent).await?;
            let own = parent.library(library.limits);
            (library.skills, library.axes) = (own.skills, own.axes);
            // Or freezing a draft that nobody has edited would change its text.
            library.snippets.extend(own.snippets);
        }
        Ok(library)
    }

    fn trial_note(&self) -> Result<FreezeNote> {
        let (version, (message, author)) =
            (UNFROZEN.parse().map_err(Error::internal)?, Default::default());
        Ok(FreezeNote { version, parent: None, message, author, at: self.clock.now() })
    }

    fn check_size(&self, edit: &DraftEdit) -> Result<()> {
        let size = edit.text.size() + edit.sample.len() + edit.writer.len();
        let limit = self.settings.limits.prompt_file_bytes;
        if size <= limit {
            return Ok(());
        }
        let message = format!(
            "the draft has {size} bytes, over the limit of {limit} (limits.prompt-file-bytes)"
        );
        Err(Error::new(StatusCode::PAYLOAD_TOO_LARGE, "LIMIT_EXCEEDED", message))
    }
}

async fn visible_draft(tx: &mut Tx, by: &Principal, id: &str) -> Result<Draft> {
    let draft = store::drafts::get(tx, id).await?;
    by.require_sight(&draft.prompt_key)?;
    Ok(draft)
}

impl Draft {
    fn freeze(
        &self,
        library: &Library,
        note: &FreezeNote,
    ) -> Result<(Bundle, Vec<InputError>), InputError> {
        self.last.text.freeze(&self.prompt_key, library, note)
    }

    fn require_revision(&self, read: u64) -> Result<()> {
        if read == self.last.revision {
            return Ok(());
        }
        let message = format!("{} has changed this draft since you opened it", self.updated_by);
        Err(Error::conflict("DRAFT_CHANGED", message))
    }
}
