//! Writes the log as JSON Lines, a little at a time, each part from a short transaction.

use domain::access::Principal;
use domain::evidence::{Access, ExportLine, FORMAT, Fact, Leaf, Selection};
use domain::input::blank_as_none;
use domain::{PromptKey, Timestamp};
use futures::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codec::Decoder;
use super::reading::check_period;
use super::{log, store};
use crate::release::history;
use crate::store::{Tx, from_body, sql, to_body};
use crate::{Error, Result, Services};

const LEAVES_PER_PART: usize = 500;
const BYTES_PER_PART: usize = 1 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct ExportQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    /// A request id, a correlation id or a package id.
    #[serde(deserialize_with = "blank_as_none", alias = "requestId")]
    pub request: Option<String>,
}

struct Export {
    services: Services,
    selection: Selection,
    decoder: Decoder,
    /// The index of the last leaf written.
    done: i64,
}

impl Services {
    pub async fn export(
        &self,
        by: &Principal,
        asked: ExportQuery,
    ) -> Result<impl Stream<Item = Result<String>> + use<>> {
        check_period(asked.from, asked.to)?;
        if let Some(key) = &asked.prompt_key {
            self.require_prompt(key).await?;
        }
        let request_keys = match &asked.request {
            Some(request) => Some(self.requests_named(request).await?),
            None => None,
        };
        let selection = Selection {
            from: asked.from,
            to: asked.to,
            prompt_key: asked.prompt_key,
            request_keys,
        };
        self.log_access(by, Access::Export, selection.to_string()).await?;

        let origin = self.log_key.public().origin().to_owned();
        let header =
            line(&ExportLine::Header { format: FORMAT, origin, selection: selection.clone() })?;
        let mut export =
            Export { services: self.clone(), selection, decoder: Decoder::default(), done: -1 };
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

    async fn requests_named(&self, request: &str) -> Result<Vec<String>> {
        // A request id names itself, so its export works after its packages are deleted.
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
        let keys = store::request_keys(&mut tx, request).await?;
        Some(keys)
            .filter(|keys| !keys.is_empty())
            .ok_or_else(|| Error::not_found("UNKNOWN_PACKAGE", "no stored package has this id"))
    }
}

impl Export {
    /// The checkpoint is read together with the last leaves, so it covers every deletion that
    /// the export has seen the effect of.
    async fn next_part(&mut self) -> Result<(String, bool)> {
        let mut tx = self.services.database.read().await?;
        let query = sql(
            "SELECT leaf_index, leaf FROM log WHERE leaf_index > $1 ORDER BY leaf_index LIMIT $2",
        );
        let leaves: Vec<(i64, String)> =
            query.bind(self.done).bind(LEAVES_PER_PART).all(&mut tx).await?;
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
            part += &line(&ExportLine::Checkpoint {
                note: log::head(&mut tx, &self.services.log_key).await?.note,
            })?;
        }
        Ok((part, is_last))
    }

    /// Writes what is stored, sound or not. Judging it is for the verifier.
    async fn entry(&mut self, tx: &mut Tx, index: i64, leaf: String) -> Result<ExportLine> {
        let selected = from_body::<Leaf>(&leaf).ok().filter(|leaf| self.selection.includes(leaf));
        let (mut opening, mut columns) = (None, None);
        match selected.map(|leaf| leaf.fact) {
            Some(Fact::Package { .. }) => {
                if let Some(row) = store::at(tx, index).await? {
                    let payload = row.payload(tx, &mut self.decoder).await?.unwrap_or_default();
                    columns = row.columns().ok().map(Box::new);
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
