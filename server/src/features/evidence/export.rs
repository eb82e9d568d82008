//! Writes the log as JSON Lines, a little at a time, each part from a short transaction.

use std::collections::BTreeSet;
use std::sync::Arc;

use domain::access::Principal;
use domain::evidence::{AccessKind, ExportLine, Fact, Leaf, Selection};
use futures::Stream;

use super::{NO_SUCH_ID, SealedEvidence};
use crate::platform::{Error, Result, check_period};
use crate::store::{self, Decoder, PackageQuery, Tx, from_body, history, log, to_body};

const LEAVES_PER_PART: usize = 500;
const BYTES_PER_PART: usize = 1 << 20;

pub struct Export {
    evidence: Arc<SealedEvidence>,
    selection: Selection,
    decoder: Decoder,
    /// The index of the last leaf written.
    done: i64,
}

impl SealedEvidence {
    pub async fn export(
        self: &Arc<Self>,
        by: &Principal,
        asked: PackageQuery,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        if asked.before.is_some() || asked.size.is_some() {
            return Err(Error::invalid("before, size: an export has no pages"));
        }
        check_period(asked.from, asked.to)?;
        if let Some(key) = &asked.prompt_key {
            self.snapshots.require_prompt(key).await?;
        }
        let request_keys = match &asked.request {
            Some(request) => Some(self.requests_named(request).await?),
            None => None,
        };
        let package_ids =
            if asked.is_narrow() { Some(self.packages_found(&asked).await?) } else { None };
        let PackageQuery { from, to, prompt_key, .. } = asked;
        let selection = Selection { package_ids, from, to, prompt_key, request_keys };
        self.log.sign_account_events().await?;
        self.log.log_access(by, AccessKind::Export, selection.to_string()).await?;

        let origin = self.keys.require(1)?.signing.public().origin().to_owned();
        let format = Selection::FORMAT;
        let header = line(&ExportLine::Header { format, origin, selection: selection.clone() })?;
        let mut export =
            Export { evidence: self.clone(), selection, decoder: Decoder::default(), done: -1 };
        Ok(async_stream::try_stream! {
            yield header;
            loop {
                let (part, is_last) = export.next_part().await.inspect_err(Error::log)?;
                yield part;
                if is_last {
                    break;
                }
            }
        })
    }

    async fn packages_found(&self, search: &PackageQuery) -> Result<BTreeSet<String>> {
        let request = search.request.as_deref().map(|request| self.request_key(request));
        let ids =
            store::packages::ids(&mut self.database.read().await?, search, request.as_deref())
                .await?;
        let none = || {
            Error::not_found("UNKNOWN_PACKAGE", format!("no stored package matches. {NO_SUCH_ID}"))
        };
        Some(ids).filter(|ids| !ids.is_empty()).ok_or_else(none)
    }

    async fn requests_named(&self, request: &str) -> Result<Vec<String>> {
        // A request id holds its own key, so its export works after its packages are deleted.
        if let Some(id) = self.signer.open_request(request) {
            return Ok(vec![id.nonce]);
        }
        // So does a package id, through the log.
        let mut tx = self.database.read().await?;
        let leaf =
            log::sealing(&mut tx, request).await?.and_then(|leaf| from_body::<Leaf>(&leaf).ok());
        if let Some(Fact::Package { request_key, .. }) = leaf.map(|leaf| leaf.fact) {
            return Ok(vec![request_key]);
        }
        let keys = store::packages::request_keys(&mut tx, request).await?;
        Some(keys)
            .filter(|keys| !keys.is_empty())
            .ok_or_else(|| Error::not_found("UNKNOWN_PACKAGE", "no stored package has this id"))
    }
}

impl Export {
    /// The checkpoint is read together with the last leaves, so it covers every deletion that
    /// the export has seen the effect of.
    async fn next_part(&mut self) -> Result<(String, bool)> {
        let mut tx = self.evidence.database.read().await?;
        let leaves = store::log::leaves_after(&mut tx, self.done, LEAVES_PER_PART).await?;
        let is_last = leaves.len() < LEAVES_PER_PART;
        let mut part = String::new();
        for (index, leaf) in leaves {
            if part.len() > BYTES_PER_PART {
                return Ok((part, false));
            }
            part += &line(&self.entry(&mut tx, index, leaf).await?)?;
            self.done = index;
        }
        if is_last {
            part += &line(&ExportLine::Checkpoint { note: log::head(&mut tx).await?.note })?;
        }
        Ok((part, is_last))
    }

    /// Writes what is stored, sound or not. Judging it is for the verifier.
    async fn entry(&mut self, tx: &mut Tx, index: i64, leaf: String) -> Result<ExportLine> {
        let selected = from_body::<Leaf>(&leaf).ok().filter(|leaf| self.selection.includes(leaf));
        let (mut opening, mut columns) = (None, None);
        match selected.map(|leaf| leaf.fact) {
            Some(Fact::Package { .. }) => {
                if let Some(row) = store::packages::at(tx, index).await? {
                    let payload = row.payload(tx, &mut self.decoder).await?.unwrap_or_default();
                    columns = row.columns(tx).ok().map(Box::new);
                    opening = Some((row.salt, payload));
                }
            }
            Some(_) => opening = history::opening(tx, index).await?,
            None => {}
        }
        let (salt, payload) = opening.unzip();
        Ok(ExportLine::Entry { index: index.cast_unsigned(), leaf, salt, payload, columns })
    }
}

fn line(line: &ExportLine) -> Result<String> {
    Ok(to_body(line)? + "\n")
}
